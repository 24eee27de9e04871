import pytest

from plymill.model.choices import ModelName
from plymill.model.record import Record
from plymill.model.replay import game_of_record
from plymill.scoring.score import score_as_read
from tests.scoring.reviewing import BLACK_MATES, WHITE_MATES, reviewed

MATE_IN_ONE = "1n4k1/2q3r1/4p1Q1/p7/Pp1P4/1Pr1PNb1/5PP1/R3K2R w KQ - 2 26"
LOOSE_PAWN = "r2q1rk1/pp2bppp/2n1pn2/1P1p4/3P4/P1N1PN1P/4BPP1/R2Q1RK1 w - - 0 14"
SHUFFLE = "Rc1 Rc8 Ra1 Ra8 Rb1 Rb8"


def sentence(*arguments, **how):
    record = reviewed(*arguments, **how)
    return record.moves[record.key_moments[-1] - 1].comment


def test_the_three_weightiest_errors_are_given_in_the_order_of_the_game():
    record = reviewed(SHUFFLE, [0, -130, 400, -400, -320, -320, 100])

    assert record.key_moments == (2, 3, 6)
    assert [move.ply for move in record.moves if move.comment] == [2, 3, 6]


def test_the_move_that_changed_the_result_outweighs_larger_ones_that_did_not():
    record = reviewed(SHUFFLE, [100, -100, 100, -100, 100, 100, 260])

    assert record.moves[5].loss < min(move.loss for move in record.moves[:4])
    assert 6 in record.key_moments


def test_a_clean_game_has_no_key_moment_and_inaccuracies_make_two_at_most():
    assert reviewed(SHUFFLE, [0] * 7).key_moments == ()
    assert len(reviewed(SHUFFLE, [0, -70, 0, -70, 0, -70, 0]).key_moments) == 2


def test_a_missed_mate_is_named():
    said = sentence("Qxe6+", [WHITE_MATES[1], 243], MATE_IN_ONE, lines={0: "Qe8#"})

    assert said == "Qxe6+ misses mate in 1 with Qe8#, and cuts White's chances from 98% to 71%."


def test_an_allowed_mate_is_named():
    said = sentence("f3 e5 g4", [0, 0, 0, BLACK_MATES[1]], None, lines={2: "e4", 3: "Qh4#"})

    assert said == (
        "g4 allows mate in 1 with Qh4#, and cuts White's chances from 50% to 2%; e4 was better."
    )


def test_a_mate_that_the_line_does_not_show_is_not_claimed():
    said = sentence("Qxe6+", [WHITE_MATES[1], 243], MATE_IN_ONE, lines={0: "Qh7+"})

    assert said == "Qxe6+ cuts White's chances from 98% to 71%; Qh7+ was better."


def test_a_stalemate_is_named():
    said = sentence("Qf7", [900, 0], "7k/8/8/5Q2/8/8/8/K7 w - - 0 1", lines={0: "Kb2"})

    assert said.startswith("Qf7 gives stalemate")


@pytest.mark.parametrize(
    ("move", "reply", "told"),
    [
        ("Ba6", "bxa6 Rc1 Rc8", "Ba6 loses a bishop after bxa6, and"),
        ("Nxd5", "exd5 Rc1 Rc8", "Nxd5 loses a knight for a pawn after exd5, and"),
        ("Ne5", "Nxe5 dxe5 Nd7 f4", "Ne5 cuts"),
        ("Ba6", "bxa6", "Ba6 cuts"),
        ("b4", "Bxb4 Rc1 Ba5 Na4 Bc7 Rxc6 bxc6 Nc5 Ne4 Nxe4 Rb8", "b4 cuts"),
    ],
    ids=["a piece", "for a pawn", "a trade", "the line breaks off", "it changes again"],
)
def test_material_is_said_to_be_lost_only_as_the_line_shows(move, reply, told):
    assert sentence(move, [0, -300], lines={0: "Rc1 Rc8 Ra1", 1: reply}).startswith(told)


def test_material_that_was_there_to_be_won_is_named():
    said = sentence("Rc1", [300, 0], LOOSE_PAWN, lines={0: "bxc6 bxc6 Rc1", 1: "Na5 Ra1 Rc8"})

    assert said.startswith("Rc1 misses 14. bxc6 bxc6, which wins a knight for a pawn, and")


def test_a_record_scored_again_says_the_same_of_its_last_move():
    record = reviewed("Ba6", [0, -300], lines={0: "Rc1 Rc8", 1: "bxa6 Rc1 Rc8"})
    stored = Record.model_validate_json(record.model_dump_json())

    assert "loses a bishop" in record.moves[0].comment
    assert score_as_read(game_of_record(stored), 0, ModelName.REVIEW) == record
