import json

import chess
import pytest

from plymill.model.evaluation import Centipawns, Mate
from tests.reading.reading import codes, pgn, read_one

QUIET = "d4 d5 c4 e6 Nc3 Nf6 Bg5 Be7 e3 O-O Nf3 h6 Bh4 b6"
QUEEN_LOST = "d4 d5 Qd3 Nf6 Qxh7 Rxh7"
FOOLS_MATE = "f3 e5 g4 Qh4#"
LADDER = {"FEN": "6k1/8/8/8/8/8/R7/KR6 w - - 0 1"}


def game_with(moves, evaluations, **tags):
    """The game whose last moves carry *evaluations*."""
    moves, comments = moves.split(), [f"{{[%eval {each}]}}" for each in evaluations.split()]
    comments = [""] * (len(moves) - len(comments)) + comments
    return read_one(pgn(" ".join(map(" ".join, zip(moves, comments, strict=True))), "*", **tags))


def scores(game):
    return [each.score for each in game.analysis.positions if each.score]


@pytest.mark.parametrize(
    ("moves", "written", "centipawns"),
    [
        ("e4 e5", "25,22 -130,20", [25, -130]),
        ("e4 e5", "25 -130", [25, -130]),
        ("e4 e5", "0.25,22 1,20", [25, 100]),
        ("e4 e5", "0 1", [0, 100]),
        ("e4 e5", "0.30/16 \u22120.28/15", [30, -28]),
        ("e4 e5", "0,30/16 -1,28,15", [30, -128]),
        ("e4 e5 Nf3", "0,30 0,05 -1,2", [30, 5, -120]),
        ("e4 e5 Nf3", "0,30 -0,15 0,28", [30, -15, 28]),
        (QUEEN_LOST, "0,18 0,18 0,18 0,18 -8,18 -8,18", [0, 0, 0, 0, -800, -800]),
        (QUEEN_LOST, "-8/18 -8/21", [-800, -800]),
        (QUEEN_LOST, "-810,18 -835,21", [-810, -835]),
        (QUIET, "12,20 25,21 0,20 31,19", [12, 25, 0, 31]),
    ],
)
def test_the_game_settles_the_unit_of_its_evaluations(moves, written, centipawns):
    game = game_with(moves, written)

    assert (scores(game), game.warnings) == ([*map(Centipawns, centipawns)], ())


@pytest.mark.parametrize("written", ["1,20 2,20", "0,30 0,25", "nan", "0.3.1", "9999999.0"])
def test_an_evaluation_that_the_game_does_not_settle_is_named_and_kept_as_text(written):
    game, first = game_with(QUIET, written), written.split()[0]

    assert (game.analysis, codes(game)) == (None, ["unread_evaluation"])
    assert f'"{first}" after 7.' in game.warnings[0].message
    assert game.annotations.notes[0].comments == (f"[%eval {first}]",)


def test_evaluations_from_each_movers_own_side_are_not_taken_for_whites():
    game = game_with(QUIET, "2.10 -1.90 " * 7)

    assert (game.analysis, codes(game)) == (None, ["unread_evaluation"])


@pytest.mark.parametrize("written", ["#-3", "-#3", "-M3", "M-3,20", "-32764,20", "-327.64/9"])
@pytest.mark.parametrize("moves", ["e4", "e4 e5"])
def test_a_mate_has_many_spellings(moves, written):
    assert scores(game_with(moves, written)) == [Mate(3, chess.BLACK)]


@pytest.mark.parametrize("last", ["32767,0", "-32767,0"])
def test_a_coded_mate_on_the_board_is_the_movers_whatever_its_sign(last):
    game = game_with(FOOLS_MATE, f"-32766,20 {last}")

    assert scores(game) == [Mate(1, chess.BLACK), Mate(0, chess.BLACK)]


def test_a_coded_mate_on_the_board_is_not_believed_where_there_is_none():
    assert codes(game_with("e4", "-32767,0")) == ["unread_evaluation"]


@pytest.mark.parametrize("written", ["32766,9 32766,9", "32765,9 32766,9"], ids=["moves", "plies"])
def test_the_board_tells_whether_a_mates_distance_is_in_moves_or_plies(written):
    assert scores(game_with("Ra7 Kf8", written, **LADDER)) == [Mate(1, chess.WHITE)] * 2


@pytest.mark.parametrize(
    "analysis",
    [
        [{"eval": 30}, {"cp": -100.0}, {"mate": -2}],
        [{"eval": "30"}, {"eval": "-100"}, {"mate": "-2"}],
        [{"eval": 0.3}, {"eval": -1}, {"eval": "#-2"}],
        [{"eval": {"cp": 30}}, {"eval": {"cp": -100}}, {"eval": {"mate": -2}}],
        [30, -100, "-M2"],
        "+0.30, -1.00, #-2",
    ],
)
def test_a_json_analysis_may_be_text_or_bare_numbers(analysis):
    game = read_one(json.dumps({"moves": "e4 e5 Nf3", "analysis": analysis}))

    assert scores(game) == [Centipawns(30), Centipawns(-100), Mate(2, chess.BLACK)]
    assert (game.warnings, game.analysis.names_best_moves) == ((), False)


@pytest.mark.parametrize("analysis", ['[{"score": 30}]', '[{"eval": 1e400}]', '{"1": 30}', "[[3]]"])
def test_a_json_analysis_in_a_strange_shape_is_named_and_costs_no_game(analysis):
    game = read_one(f'{{"moves": "e4", "analysis": {analysis}}}')

    assert (len(game.moves), game.analysis, codes(game)) == (1, None, ["unread_evaluation"])


def test_small_whole_numbers_that_are_too_high_for_a_level_ending_are_not_taken_for_pawns():
    game = game_with(
        "e4 Kd8 Kd2 Kd7 Kd3 Kd6", "12 8 0 6 15 0", FEN="4k3/4p3/8/8/8/8/4P3/4K3 w - - 0 1"
    )

    assert (game.analysis, codes(game)) == (None, ["unread_evaluation"])
