import json

import pytest

from tests.reading.reading import ITALIAN, codes, pgn, read_one


def game_with(clocks, time_control):
    pairs = zip(ITALIAN.split(), clocks.split(), strict=False)
    moves = " ".join(f"{move} {{[%clk {clock}]}}" for move, clock in pairs)
    return read_one(pgn(moves, TimeControl=time_control))


@pytest.mark.parametrize(
    ("written", "time_control", "seconds"),
    [
        ("2:00 1:58", "40/7200:3600", [7200, 7080]),
        ("1:30 1:28", "90+30", [5400, 5280]),
        ("1:30 1:28", "90 min + 30 sec", [5400, 5280]),
        ("0:25 0:24", "1500+10", [1500, 1440]),
        ("23:59 12:00", "1/86400", [86340, 43200]),
        ("2:00 1:58", "120+1", [120, 118]),
        ("2:00 2:00 2:08", "120+10", [120, 120, 128]),
        ("1:30 1:01 1:05 59:30 58:00 1:10", "5400+30", [5400, 3660, 3900, 3570, 3480, 4200]),
        ("1:30 1:30 4:10 1:29 1:20", "5400+30", [5400, 5400, 250, 5340, 80]),
        ("90:00 89:10", "5400+30", [5400, 5350]),
        ("15:00 14:50", "15+10", [900, 890]),
        ("5:00 2:58", "?", [300, 178]),
        ("1:30.5 0:01:02,5", "?", [90.5, 62.5]),
        ("1:00:10 1:00:05 59:40 1:30", "?", [3610, 3605, 3580, 90]),
        ("1:30:00 1:29:55 1:28 1:25", "?", [5400, 5395, 5280, 5100]),
        ("600 598", "600", [600, 598]),
        ("90 88", "5400+30", [5400, 5280]),
    ],
)
def test_the_game_settles_the_unit_of_its_clocks(written, time_control, seconds):
    game = game_with(written, time_control)

    assert ([move.clock for move in game.moves], game.warnings) == (seconds, ())


@pytest.mark.parametrize(
    ("written", "time_control"), [("1:30", "?"), ("1:30", "90"), ("600", "?"), ("soon", "600")]
)
def test_a_clock_that_the_game_does_not_settle_is_named_and_kept_as_text(written, time_control):
    game = game_with(written, time_control)

    assert (game.moves[0].clock, codes(game)) == (None, ["unread_clock"])
    assert f'"{written}" after 1. e4' in game.warnings[0].message
    assert game.annotations.notes[0].comments == (f"[%clk {written}]",)


def test_a_clock_that_is_broken_across_lines_is_read():
    assert read_one(pgn("1. e4 {[%clk 1:30:\n05]}")).moves[0].clock == 5405


def test_the_time_that_a_move_took_is_no_clock():
    game = read_one(pgn("1. e4 {[%emt 0:00:05]}", TimeControl="600"))

    assert (game.moves[0].clock, game.annotations.notes[0].comments) == (None, ("[%emt 0:00:05]",))


@pytest.mark.parametrize(
    "fields",
    [
        {"clocks": [30000, 29700]},
        {"clocks": ["0:05:00", "4:57.0"]},
        {"clocks": "5:00, 4:57"},
        {"clocks": [300, 297], "time_control": "300+2"},
        {"clocks": ["300000", "297000"], "time_control": "300+2"},
    ],
)
def test_json_clocks_may_be_text_or_in_the_time_controls_unit(fields):
    game = read_one(json.dumps({"moves": "e4 e5"} | fields))

    assert ([move.clock for move in game.moves], game.warnings) == ([300, 297], ())


@pytest.mark.parametrize(
    "clocks", [["300"], [297.5], [-1], [[300, 300]], {"white": [300]}, 300, [30000] * 4]
)
def test_json_clocks_in_a_strange_shape_are_named_and_cost_no_game(clocks):
    game = read_one(json.dumps({"moves": "e4 e5", "clocks": clocks}))

    assert ([move.clock for move in game.moves], codes(game)) == ([None] * 2, ["unread_clock"])


@pytest.mark.parametrize(("initial", "increment"), [(120, 12), (60, 10), (90, 30), (15, 10)])
def test_lichesss_clocks_are_centiseconds_whatever_the_time_control(initial, increment):
    clock = {"initial": initial, "increment": increment}

    game = read_one(json.dumps({"moves": "e4", "clock": clock, "clocks": [100 * initial + 3]}))

    assert game.moves[0].clock == initial + 0.03


def test_short_clocks_are_not_guessed_where_the_time_control_may_be_minutes_or_seconds():
    game = game_with("1:00 0:58", "60+10")

    assert (game.moves[0].clock, codes(game)) == (None, ["unread_clock"])
