import json

import chess
import pytest

from plymill.model.evaluation import Centipawns, Evaluation, Mate
from tests.reading.reading import ITALIAN, pgn, read, read_one, sans

LICHESS = {
    "id": "abcd1234",
    "variant": "standard",
    "speed": "blitz",
    "createdAt": 1700000000000,
    "status": "mate",
    "winner": "black",
    "players": {
        "white": {"user": {"name": "Ann", "title": "WFM"}, "rating": 2100},
        "black": {"aiLevel": 3},
    },
    "opening": {"eco": "A00", "name": "Barnes Opening", "ply": 1},
    "clock": {"initial": 180, "increment": 2},
    "moves": "f3 e5 g4 Qh4#",
    "clocks": [18003, 18003, 17950, 17800, 17700],
    "analysis": [
        {"eval": -60},
        {"eval": -55},
        {"mate": -1, "best": "b1c3", "variation": "Nc3 Nf6"},
        {"mate": 0},
    ],
}
PLAIN = {"white": "Ann", "black": "Bob", "moves": ITALIAN}


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def test_a_lichess_export_keeps_its_players_clocks_and_evaluations():
    game = read_one(json.dumps(LICHESS))

    assert game.tags == {
        "Event": "Lichess blitz game",
        "Site": "https://lichess.org/abcd1234",
        "Date": "2023.11.14",
        "White": "Ann",
        "WhiteElo": "2100",
        "WhiteTitle": "WFM",
        "Black": "lichess AI level 3",
        "Result": "0-1",
        "GameId": "abcd1234",
        "TimeControl": "180+2",
        "ECO": "A00",
        "Opening": "Barnes Opening",
    }
    assert [move.clock for move in game.moves] == [180.03, 180.03, 179.5, 178]
    assert game.analysis.names_best_moves
    assert game.analysis.positions == (
        Evaluation(),
        Evaluation(Centipawns(-60)),
        Evaluation(Centipawns(-55), ("b1c3", "g8f6")),
        Evaluation(Mate(1, chess.BLACK)),
        Evaluation(Mate(0, chess.BLACK)),
    )


@pytest.mark.parametrize("best", ["e1h1", "e1g1"])
def test_castling_as_the_best_move_has_one_spelling(best):
    export = {
        "moves": "e4 e5 Nf3 Nc6 Bc4 Bc5 a3",
        "analysis": [*[{"eval": 0}] * 6, {"eval": 0, "best": best}],
    }

    assert read_one(json.dumps(export)).analysis.positions[6].best == "e1g1"


def test_a_chess_com_archive_is_read_by_its_pgn_not_its_last_position():
    entry = {
        "url": "https://www.chess.com/game/live/1",
        "pgn": pgn("1. e4 {[%clk 0:02:59.9]} 1... e5 {[%clk 0:02:58]}"),
        "fen": "4k3/8/8/8/8/8/8/4K3 w - - 0 60",
        "uuid": "u-1",
        "rules": "chess",
        "white": {"username": "ann", "rating": 1500, "result": "win"},
    }
    bughouse = {key: value for key, value in entry.items() if key != "pgn"} | {"rules": "bughouse"}

    game, other = read(json.dumps({"games": [entry, bughouse]}))

    assert (game.start_fen, [move.clock for move in game.moves]) == (None, [179.9, 178])
    assert (game.tags["White"], game.tags["WhiteElo"], game.tags["GameId"]) == (
        "Ann",
        "1500",
        "u-1",
    )
    assert 'no "moves" or "pgn"' in other.error.message


@pytest.mark.parametrize(
    "moves",
    [
        ITALIAN.split(),
        "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 e1g1 g8f6",
        "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nf6 *",
    ],
)
def test_a_plain_game_may_list_san_or_uci(moves):
    game = read_one(json.dumps({"id": 7.0, "White": "Ann", "moves": moves, "tags": {"round": 2}}))

    assert (sans(game), game.warnings) == (ITALIAN, ())
    assert game.tags == {"White": "Ann", "Result": "*", "GameId": "7", "Round": "2"}


@pytest.mark.parametrize(
    "text",
    [
        lines(PLAIN, PLAIN).replace("\n", "\r\n\r\n"),
        lines(PLAIN, PLAIN).replace("\n", ""),
        "\ufeff" + json.dumps([PLAIN, PLAIN]),
        json.dumps([PLAIN, PLAIN], indent=0),
        json.dumps(PLAIN, indent=2) * 2,
        json.dumps(
            {"about": {"games": [1]}, "games": [PLAIN, PLAIN], "more": [{"a": "]"}]}, indent=2
        ),
        f"```json\n// mine\n{lines(PLAIN, PLAIN)}```",
        lines({"games": [PLAIN]}, {"games": [PLAIN]}),
        lines(PLAIN, PLAIN).encode("utf-16"),
    ],
)
def test_json_games_may_be_laid_out_in_any_way(text):
    assert read(text) == [read_one(json.dumps(PLAIN))] * 2


def test_an_archive_may_be_far_bigger_than_a_game():
    assert len(read(json.dumps({"games": [PLAIN] * 200}), max_game_bytes=200)) == 200


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ('{"moves": "e4 e5', "truncated"),
        ('{"moves": ["e4",', "truncated"),
        ('{"moves": e4}', "invalid_json"),
        ('{"moves": "e4", }', "invalid_json"),
        ('{"moves": 5}', "invalid_json"),
        ('{"moves": "e4", "n": ' + "9" * 5000 + "}", "invalid_json"),
        ('{"moves": "e4", "analysis": [{"eval": 1}, {"eval": 2}]}', "invalid_json"),
        ('{"moves": "e4 e4"}', "illegal_move"),
        ('{"moves": "oops e4 e5 Nf3"}', "unreadable_move"),
        ('{"moves": ["e4", "oops", "e5"]}', "unreadable_move"),
        ('{"moves": "e4", "variant": "antichess"}', "unsupported_variant"),
        ('{"moves": "e4", "a": ' + "[" * 5000 + "]" * 5000 + "}", "limit"),
        ('{"moves": "e4", "a": "' + "{x" * 2**20 + '"}', "limit"),
        ('{"name": "Ann"}', "not_a_game"),
        ("Too many requests", "not_a_game"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_line_is_rejected_and_costs_no_other(line, code):
    games = read(f"{lines(PLAIN)}{line}\n{lines(PLAIN)}")

    assert [sans(game) for game in games] == [ITALIAN, code, ITALIAN]
    assert games[1].error.line == 2


@pytest.mark.parametrize("whole", [[PLAIN, PLAIN], {"games": [PLAIN, PLAIN]}])
@pytest.mark.parametrize("lost", [10, len(json.dumps(PLAIN)) + 2])
def test_a_cut_array_ends_in_a_rejected_game(whole, lost):
    assert [sans(game) for game in read(json.dumps(whole)[:-lost])] == [ITALIAN, "truncated"]


@pytest.mark.parametrize("fault", ["e4", '"\\udc00"', "9" * 5000], ids=lambda text: text[:8])
def test_a_broken_document_keeps_its_earlier_games_and_names_the_place(fault):
    text = json.dumps({"games": [PLAIN, {"moves": None}, PLAIN]}, indent=2).replace("null", fault)

    whole, broken = read(text)

    assert (sans(whole), sans(broken), broken.error.line) == (ITALIAN, "invalid_json", 9)
    assert f'"moves": {fault[:8]}' in broken.error.message
    assert "after it are skipped" in broken.error.message


@pytest.mark.parametrize(
    ("extra", "variable"), [("x" * 300, "MAX_GAME_BYTES"), ([[[[1]]]], "MAX_NESTING")]
)
def test_a_game_in_an_array_is_held_to_the_limits(extra, variable):
    text = json.dumps([PLAIN, PLAIN | {"extra": extra}, PLAIN], indent=2)

    games = read(text, max_game_bytes=200, max_nesting=4)

    assert [sans(game) for game in games] == [ITALIAN, "limit", ITALIAN]
    assert variable in games[1].error.message


def test_odd_details_cost_no_game():
    game = read_one(
        '{"moves": "e4", "white": "A\\ud800", "black": [], "clocks": [NaN], "clock": 3}'
    )

    assert (sans(game), game.tags["White"], game.moves[0].clock) == ("e4", "A?", None)


@pytest.mark.parametrize(
    "rest",
    [
        {"mvoes": "e4"},
        {"moves": 17},
        {"moves": None},
        {"moves": "e5"},
        {"pgn": "1. e4 *\n\n1. d4 *"},
        {"pgn": '[GameId "another"]\n\n1. e4 *'},
    ],
)
def test_a_senders_id_stays_with_its_game_whatever_else_it_holds(rest):
    games = read(lines(PLAIN, {"id": " 17\0"} | rest))

    assert games[1].tags["GameId"] == "17"


ENDING = "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"
AFTER_E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 1"


@pytest.mark.parametrize(("fen", "start"), [(ENDING, ENDING), (AFTER_E4, None)])
def test_a_fen_beside_a_pgn_is_its_start_unless_the_game_ends_there(fen, start):
    game = read_one(json.dumps({"fen": fen, "pgn": "1. e4 *"}))

    assert (game.start_fen, sans(game)) == (start, sans(read_one("1. e4 *")))


def test_a_winner_is_read_in_any_case():
    assert read_one('{"moves": "e4", "winner": "White"}').tags["Result"] == "1-0"


@pytest.mark.parametrize("moves", [{"moves": "e4"}, {"moves": ["e4"]}, {"pgn": "1. e4 *"}])
def test_a_game_with_a_records_field_names_is_still_a_game(moves):
    game = read_one(json.dumps({"index": 3, "status": "done", "tags": {"White": "Ann"}} | moves))

    assert (game.error, game.tags["White"], len(game.moves)) == (None, "Ann", 1)


ANN = {"name": "Ann", "member": "m-1"}


@pytest.mark.parametrize(
    "players",
    [
        {"white": ANN, "black": {"member": 2}},
        {"players": {"white": ANN, "black": {"member": "2"}}},
        {"white": ANN | {"member": "other"}, "white_member": "m-1", "Black": {"member": 2}},
    ],
)
@pytest.mark.parametrize("moves", ["e4", "e5", 7], ids=["sound", "illegal", "unreadable"])
def test_a_member_may_stand_in_its_player_even_in_a_rejected_game(players, moves):
    game = read_one(json.dumps(players | {"moves": moves}))

    assert (game.tags["WhiteMember"], game.tags["BlackMember"]) == ("m-1", "2")
    assert bool(game.error) == (moves != "e4")


def test_a_players_member_that_is_no_id_rejects_the_game():
    game = read_one(json.dumps({"white": {"member": {"id": 1}}, "moves": "e4"}))

    assert "whitemember" in game.error.message
