import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plymill.model.choices import Format
from plymill.model.game import Notice
from plymill.model.record import Record, Report
from plymill.model.replay import game_of_record
from plymill.render.checked import render_checked
from tests.reading.reading import ITALIAN, pgn, played_boards, read, read_one, sans
from tests.render.reports import FOOLS_MATE, scored, searched, written
from tests.support import OPERA, game_of

MIXED = FOOLS_MATE + pgn("1. e5") + pgn("") + pgn("1. Sf3") + pgn("1. e4 e5 {[%eval 0.2]} 2. a3")


@pytest.mark.parametrize("format", [Format.NDJSON, Format.JSON])
def test_scoring_records_of_every_kind_gives_them_back(format):
    text = written(scored(MIXED), format)

    assert written(scored(text), format) == text


@settings(max_examples=25)
@given(st.booleans().flatmap(played_boards))
def test_a_record_holds_all_that_its_search_found(board):
    moves = " ".join(move.uci() for move in board.move_stack)
    fields = {"moves": moves, "fen": board.root().fen(), "chess960": board.chess960}
    report = searched(read_one(json.dumps(fields)))

    assert scored(written([report], Format.NDJSON)) == [report]


def test_a_checkmate_is_rebuilt_from_its_record():
    report = searched(game_of(OPERA))

    assert scored(written([report], Format.NDJSON))[0].record == report.record


def test_a_game_that_failed_is_still_a_good_game():
    record = Record.unscored(game_of(OPERA), 0, "failed", Notice("engine", "The engine died."))

    assert game_of_record(record) == game_of(OPERA)


def test_what_check_writes_is_read_too():
    games = read(pgn() + pgn("1. e5"))

    assert read("".join(render_checked(games, Format.NDJSON))) == games


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ('"uci":"e7e5"', '"uci":"e7e4"', "illegal_move"),
        ('"uci":"e7e5"', '"uci":"0000"', "invalid_record"),
        ('{"cp":-55}', '{"mate":0}', "invalid_record"),
        ('"plies":3', '"plies":9', "invalid_record"),
        ('{"cp":-55}', '{"cp":' + "9" * 400 + "}", "invalid_record"),
        ('"start_fen":null', '"start_fen":"8/8/8/8/8/8/8/8 w - - 0 1"', "invalid_position"),
        ('"status":"done"', '"status":"fine"', "invalid_json"),
    ],
)
def test_an_edited_record_is_not_trusted(old, new, code):
    text = written(scored(FOOLS_MATE), Format.NDJSON).replace(old, new)

    assert [sans(game) for game in read(text + json.dumps({"moves": ITALIAN}))] == [code, ITALIAN]


def test_a_record_with_an_unknown_start_is_from_the_usual_one():
    text = written(scored(FOOLS_MATE), Format.NDJSON)

    assert read(text.replace('"start_fen":null', '"start_fen":"?"')) == read(text)


def test_json_escapes_what_terminals_and_line_readers_would_obey():
    name = "A\x1b\x9b\u2028é"
    report = Report(Record.unscored(game_of("e4", White=name), 0, "pending"))

    text = written([report], Format.JSON)

    assert json.loads(text)[0]["tags"]["White"] == name
    assert r"A\u001b\u009b\u2028é" in text


def test_no_reports_are_an_empty_array():
    assert json.loads(written([], Format.JSON)) == []
