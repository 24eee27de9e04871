import random

import chess
import pytest

from plymill.model.evaluation import Centipawns, Mate
from plymill.planning.timeline import timeline_of
from plymill.planning.unit import Effort
from tests.support import OPERA, game_of

EFFORT = Effort(1000)


def random_game(seed, chess960):
    chance = random.Random(seed)
    board = chess.Board.from_chess960_pos(chance.randrange(960)) if chess960 else chess.Board()
    fen, sans = board.fen(), []
    while len(sans) < 150 and not board.is_game_over():
        sans.append(board.san_and_push(chance.choice(list(board.legal_moves))))
    return game_of(" ".join(sans), fen, chess960=chess960)


@pytest.mark.parametrize("chess960", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_what_the_engine_is_told_leads_to_the_games_position(seed, chess960):
    game = random_game(seed, chess960)
    timeline = timeline_of(game)
    board = chess.Board(game.start_fen, chess960=chess960)

    for ply, move in enumerate(game.moves):
        search = timeline.search(ply, EFFORT)
        told = chess.Board(search.fen, chess960=chess960)
        for uci in search.moves:
            told.push_uci(uci)
        assert (told.epd(), told.halfmove_clock) == (board.epd(), board.halfmove_clock)
        assert timeline.positions[ply].turn == board.turn
        assert timeline.boards[ply] == board
        board.push_uci(move.uci)


def test_the_engine_is_told_the_moves_that_a_repetition_could_involve():
    search = timeline_of(game_of("e4 e5 Nf3 Nf6 Ng1 Ng8")).search(6, EFFORT)

    assert search.moves == ("g1f3", "g8f6", "f3g1", "f6g8")


def test_transposed_games_tell_the_engine_the_same():
    one, other = game_of("d4 e6 e4 d5"), game_of("e4 Nf6 Nf3 Ng8 Ng1 e6 d4 d5")

    assert timeline_of(one).search(4, EFFORT) == timeline_of(other).search(8, EFFORT)


@pytest.mark.parametrize(
    ("game", "outcome"),
    [
        (game_of(OPERA), Mate(0, chess.WHITE)),
        (game_of("Qf7", "7k/8/8/8/8/8/5Q2/K7 w - - 0 1"), Centipawns(0)),
        (game_of("Kxb2 Kg7", "7k/8/8/8/8/8/1r6/K7 w - - 0 1"), Centipawns(0)),
        (game_of("Nf3 Nf6 Ng1 Ng8 " * 4), Centipawns(0)),
        (game_of("e4 e5"), None),
    ],
    ids=["checkmate", "stalemate", "bare kings", "fivefold repetition", "resigned"],
)
def test_a_finished_position_needs_no_engine(game, outcome):
    assert timeline_of(game).positions[-1].outcome == outcome
