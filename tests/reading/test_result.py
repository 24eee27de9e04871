import json

import pytest

from plymill.model.choices import Format
from tests.reading.reading import codes, pgn, read_one
from tests.render.reports import scored, written

MATED = ("1. f3 e5 2. g4 Qh4#", "")
STALEMATED = ("1. Qb6", "k7/8/8/1Q6/8/8/8/K7 w - - 0 1")
BARE = ("1. Kxb2", "k7/8/8/8/8/8/1r6/K1N5 w - - 0 1")


@pytest.mark.parametrize(
    ("ending", "result", "words"),
    [
        (MATED, "1-0", "White is checkmated"),
        (MATED, "1/2-1/2", "White is checkmated"),
        (STALEMATED, "1-0", "Black is stalemated"),
        (STALEMATED, "0-1", "Black is stalemated"),
        (BARE, "1-0", "neither side has the pieces to mate"),
    ],
)
def test_a_result_against_the_board_is_kept_with_a_warning(ending, result, words):
    moves, fen = ending
    as_json = json.dumps({"moves": moves, "fen": fen, "result": result})

    for game in (read_one(pgn(moves, result, FEN=fen)), read_one(as_json)):
        assert (game.tags["Result"], codes(game)) == (result, ["result_against_board"])
        assert words in game.warnings[0].message


@pytest.mark.parametrize(
    ("ending", "result"), [(MATED, "0-1"), (MATED, "*"), (STALEMATED, "1/2-1/2"), (BARE, "1/2-1/2")]
)
def test_a_result_that_fits_the_board_has_no_warning(ending, result):
    assert read_one(pgn(ending[0], result, FEN=ending[1])).warnings == ()


def test_a_record_that_is_read_again_has_the_warning_once():
    record = written(scored(pgn("1. f3 {[%eval -0.6]} e5 2. g4 Qh4#", "1-0")), Format.NDJSON)

    assert codes(read_one(record)) == ["result_against_board"]
