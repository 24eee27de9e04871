import pytest

from plymill.model.replay import boards_of
from plymill.scoring.division import divide
from tests.support import game_of


@pytest.mark.parametrize(
    ("moves", "fen", "middlegame", "endgame"),
    [
        ("e4 e5 Nf3 Nc6", None, None, None),
        # Mate counts as a position, and an endgame from the start has no middlegame.
        ("Rxd8#", "3r2k1/5ppp/8/8/8/8/QQ6/NN1R1NK1 w - - 0 1", 0, 1),
        ("Rc2", "2r3k1/pp3ppp/8/8/8/6P1/PP3P1P/5RK1 b - - 3 24", None, 0),
    ],
)
def test_phases_begin_by_the_board_alone(moves, fen, middlegame, endgame):
    division = divide(boards_of(game_of(moves, fen)))

    assert (division.middlegame, division.endgame) == (middlegame, endgame)


def test_the_position_after_the_last_move_counts():
    developing = "Nf3 a6 Nc3 h6 e3 b6 Be2 Ra7 d3 Ra8 Bd2 Ra7 Rb1 Ra8 e4 Ra7 Be3 Ra8"

    assert divide(boards_of(game_of(developing))).middlegame is None
    assert divide(boards_of(game_of(f"{developing} Qd2"))).middlegame == 19
