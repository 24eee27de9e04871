import chess
import pytest

from plymill.model.choices import ModelName
from plymill.model.evaluation import Analysis, Centipawns, Evaluation, Mate
from plymill.model.record import Division
from plymill.scoring.chances import win_percent
from plymill.scoring.lichess import game_accuracy, move_accuracy, phase_accuracy, verdict
from plymill.scoring.score import score, score_as_read
from tests.scoring.reviewing import as_score, labels
from tests.support import OPERA, game_of

WHITE, BLACK = chess.WHITE, chess.BLACK
BLACK_TO_MOVE = "2r3k1/pp3ppp/8/8/8/6P1/PP3P1P/5RK1 b - - 3 24"


def scored(values, game=None, *, best=None, names_best_moves=False):
    """The record of a game whose positions, from the first, have these scores."""
    game = game or game_of(" ".join(OPERA.split()[: len(values) - 1]))
    lines = {place: (move,) for place, move in (best or {}).items()}
    positions = tuple(Evaluation(as_score(v), lines.get(p, ())) for p, v in enumerate(values))
    return score(game, Analysis(positions, names_best_moves), 0, ModelName.LICHESS)


@pytest.mark.parametrize(
    ("value", "percent", "within"),
    [
        (100, 59.1, 0.05),
        (-50, 45.4, 0.05),
        (300, 75, 0.5),
        (15, 51.3804, 0.00005),
        (1000, 97.5447, 0.00005),
        (4000, 97.5447, 0.00005),
        (Mate(30, WHITE), 97.5447, 0.00005),
        (Mate(0, BLACK), 2.4553, 0.00005),
    ],
)
def test_winning_chances_follow_the_published_curve(value, percent, within):
    assert win_percent(as_score(value)) == pytest.approx(percent, abs=within)


def test_move_accuracy_is_the_published_formula_plus_one():
    assert move_accuracy(13.7) == pytest.approx(53.65 + 1, abs=0.01)
    assert round(move_accuracy(10)) == 64 + 1
    assert [move_accuracy(drop) for drop in (-5, 0, 0.1, 95)] == [100, 100, 100, 0]


def test_a_short_game_gets_the_figures_that_the_formulas_give():
    record = scored([15, 30, 20, -150, -60, Mate(2, BLACK), Mate(1, BLACK)])

    assert [move.accuracy for move in record.moves] == [100, 100, 50.807, 70.7599, 14.3697, 100]
    assert labels(record) == [None, None, "blunder", "inaccuracy", "blunder", None]
    assert record.white.accuracy == pytest.approx(30.5996, abs=0.00005)
    assert record.black.accuracy == pytest.approx(82.2604, abs=0.00005)
    assert (record.white.acpl, record.black.acpl) == (370, 30)
    assert record.white.labels == {"inaccuracy": 0, "mistake": 0, "blunder": 2}


@pytest.mark.parametrize(
    ("fen", "played", "best", "values", "win"),
    [
        (
            "r2qkb1r/2p2pp1/p1n1pn1p/1p1p1b2/Q2P1B2/2P1PN2/PP1NBPPP/R3K2R w KQkq - 0 10",
            "Bxb5",
            "a4d1",
            [31, -422],
            17.5,
        ),
        (
            "1n4k1/2q3r1/4p1Q1/p7/Pp1P4/1Pr1PNb1/5PP1/R3K2R w KQ - 2 26",
            "Qxe6+",
            "g6e8",
            [Mate(1, WHITE), 243],
            71,
        ),
    ],
)
def test_hanging_a_piece_or_missing_a_mate_is_a_blunder(fen, played, best, values, win):
    (move,) = scored(values, game_of(played, fen), best={0: best}, names_best_moves=True).moves

    assert (move.label, move.best, round(move.win, 1)) == ("blunder", best, win)


@pytest.mark.parametrize(
    ("before", "after", "label"),
    [
        (1766, 1042, None),
        (0, -54, None),
        (0, -55, "inaccuracy"),
        (0, -110, "inaccuracy"),
        (0, -111, "mistake"),
        (0, -168, "mistake"),
        (0, -169, "blunder"),
        # Capped at 1000, this would lose too little.
        (3000, 780, "inaccuracy"),
        (-700, Mate(3, BLACK), "blunder"),
        (-701, Mate(3, BLACK), "mistake"),
        (-999, Mate(3, BLACK), "mistake"),
        (-1000, Mate(3, BLACK), "inaccuracy"),
        (Mate(3, WHITE), 700, "blunder"),
        (Mate(3, WHITE), 701, "mistake"),
        (Mate(3, WHITE), 999, "mistake"),
        (Mate(3, WHITE), 1000, "inaccuracy"),
        (Mate(3, WHITE), Mate(3, BLACK), "blunder"),
        (Mate(2, WHITE), Mate(9, WHITE), None),
        (Mate(9, BLACK), Mate(1, BLACK), None),
        (Mate(1, WHITE), Mate(0, WHITE), None),
        (50, Mate(4, WHITE), None),
        (Mate(4, BLACK), -2000, None),
    ],
)
def test_verdicts_turn_exactly_at_their_thresholds_for_either_side(before, after, label):
    def mirrored(value):
        return Centipawns(-value) if isinstance(value, int) else Mate(value.moves, not value.winner)

    assert verdict(as_score(before), as_score(after), WHITE) == label
    assert verdict(mirrored(before), mirrored(after), BLACK) == label


@pytest.mark.parametrize(
    ("best", "label"), [({}, None), ({0: "e2e4"}, None), ({0: "d2d4"}, "blunder")]
)
def test_only_a_move_other_than_the_named_best_is_judged(best, label):
    assert labels(scored([15, -500], best=best, names_best_moves=True)) == [label]


def test_an_unknown_start_counts_as_fifteen_whoever_moves_first():
    record = scored([None, 115, 115], game_of("Rc2 Rb1", BLACK_TO_MOVE))

    assert (record.black.acpl, record.white.acpl) == (100, 0)
    assert (record.black.labels["inaccuracy"], record.white.accuracy) == (1, 100)


def test_unless_both_sides_have_a_scored_ply_neither_has_an_accuracy():
    record = scored([15, -35])

    assert (record.white.accuracy, record.black.accuracy) == (None, None)
    assert (record.white.acpl, record.black.acpl) == (50, None)


def test_a_missing_score_keeps_its_place_and_silences_the_plies_around_it():
    record = scored([0, -100, -100, None, 900, 900, 900])

    assert [move.loss is None for move in record.moves] == [False, False, True, True, False, False]
    assert (record.white.acpl, record.black.acpl, record.black.accuracy) == (50, 0, 100)


def test_a_ply_is_skipped_wherever_its_window_lacks_a_score():
    # Thirty plies make windows of three, so the blunder at ply 11 sees position 9.
    scores = [Centipawns(0)] * 11 + [Centipawns(-900)] * 20

    assert game_accuracy(scores, WHITE)[WHITE] < 60
    assert game_accuracy([*scores[:9], None, *scores[10:]], WHITE) == {WHITE: 100, BLACK: 100}


def test_the_mating_move_is_scored_only_where_it_has_an_entry():
    game, values = game_of("f3 e5 g4 Qh4#"), [15, -60, 40, Mate(1, BLACK)]

    classic, new = scored(values, game), scored([*values, Mate(0, BLACK)], game)

    assert (classic.moves[-1].accuracy, classic.black.acpl) == (None, 100)
    assert (new.moves[-1].accuracy, new.moves[-1].eval, new.black.acpl) == (100, None, 50)


def test_stalemating_in_a_won_position_is_a_blunder():
    game = game_of("Qb6", "k7/8/8/1Q6/8/8/8/K7 w - - 0 1")

    assert labels(scored([Mate(6, WHITE), 0], game)) == ["blunder"]


def test_a_phase_is_a_game_of_its_own_from_the_move_that_brings_it_about():
    scores = [Centipawns(value) for value in (15, 30, 20, -150, -60, -300, -280, -500)]

    assert phase_accuracy(scores, WHITE, Division(middlegame=4, endgame=7)) == {
        "opening": game_accuracy(scores[:4], WHITE),
        "middlegame": game_accuracy(scores[3:7], BLACK),
        "endgame": {},
    }
    assert phase_accuracy(scores, WHITE, Division(middlegame=None, endgame=2)) == {}


def test_a_game_with_nothing_to_score_says_why():
    bare = score_as_read(game_of(OPERA), 3, ModelName.LICHESS)

    assert (bare.index, bare.status, bare.error.code) == (3, "rejected", "no_evaluations")
    assert score_as_read(game_of(""), 0, ModelName.LICHESS).status == "no_moves"
