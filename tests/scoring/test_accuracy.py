import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plymill.planning.presets import PRESETS
from plymill.scoring.accuracy import FIT_FILE, fitted
from tests.scoring.reviewing import WHITE_MATES, reviewed
from tests.support import OPERA


def accuracy(before, after):
    return reviewed("Rc1", [before, after]).moves[0].accuracy


def test_accuracy_falls_as_the_loss_grows():
    found = [accuracy(0, -loss) for loss in (0, 10, 50, 200, 1000)]

    assert found == sorted(set(found), reverse=True)
    assert (found[0], round(found[-1])) == (100, 0)


def test_a_loss_counts_for_less_the_more_lopsided_the_position():
    assert accuracy(0, -100) < accuracy(900, 800) < accuracy(5000, 2500) == 100


def test_the_pawn_that_turns_a_game_counts_most():
    assert accuracy(200, 100) == pytest.approx(accuracy(-100, -200))
    assert accuracy(200, 100) < min(accuracy(100, 0), accuracy(300, 200))


def test_a_mate_is_worth_less_the_further_off_it_is():
    assert (
        accuracy(WHITE_MATES[2], WHITE_MATES[15]) < accuracy(WHITE_MATES[2], WHITE_MATES[4]) < 100
    )


def test_a_side_that_plays_book_forced_and_best_moves_scores_exactly_100():
    sans = OPERA.split()
    whites_moves = {ply: san for ply, san in enumerate(sans) if ply % 2 == 0 and ply > 4}
    scores = [-20 * (ply % 2) for ply in range(len(sans))] + [WHITE_MATES[0]]

    record = reviewed(OPERA, scores, None, lines=whites_moves)

    assert record.white.accuracy == 100
    assert {value for _, value in record.white.phases} <= {100, None}
    assert record.black.accuracy < 100


@settings(max_examples=50, derandomize=True, database=None)
@given(st.lists(st.floats(0, 100), min_size=30, max_size=30))
def test_a_phase_is_judged_no_more_kindly_than_a_game_nor_that_than_the_mean(moves):
    figures = [
        min(moves),
        fitted().of_phase(moves),
        fitted().of_game(moves),
        sum(moves) / len(moves),
    ]

    assert figures == pytest.approx(sorted(figures), abs=1e-9)


def test_a_forced_move_does_not_count():
    fen = "7k/8/8/8/8/r7/6PP/7K w - - 0 1"
    record = reviewed("h4 Ra1+ Kh2", [-500, -650, -650, -650], fen)

    assert [move.label for move in record.moves][2] == "forced"
    assert record.white.phases.endgame == pytest.approx(record.moves[0].accuracy, abs=1e-3)


def test_no_rating_tag_changes_the_review():
    def side(**tags):
        return reviewed("Rc1", [0, -80], **tags).white

    assert side(WhiteElo="600") == side(WhiteElo="1900") == side()


def test_the_constants_were_fitted_to_the_present_plan():
    found = json.loads(FIT_FILE.read_text())

    assert found["plan"] == PRESETS[found["preset"]].version
