import json

import pytest

from tests.reading.reading import ITALIAN, codes, pgn, read, read_one, sans

SICILIAN = "e4 c5 Nf3 d6"


@pytest.mark.parametrize(
    "between", ["\n", "\n\n", "\n \n\n", ".\n", "\n---\n", " {agreed}\n\n", "\n\nAnd then:\n"]
)
def test_moves_that_can_only_begin_a_game_begin_one(between):
    games = read(between.join([ITALIAN, SICILIAN, "e4 e6"]))

    assert [sans(game) for game in games] == [ITALIAN, SICILIAN, "e4 e6"]
    assert not any("game_boundary" in codes(game) for game in games)


def test_an_opening_after_a_blank_line_is_a_new_game_with_a_warning_if_it_could_go_on():
    first, second = read("c4 c5 g3 g6\n\nd4 d5 Nf3 Nf6")

    assert (sans(first), sans(second)) == ("c4 c5 g3 g6", "d4 d5 Nf3 Nf6")
    assert (codes(second), second.warnings[0].line) == (["game_boundary"], 3)


@pytest.mark.parametrize(
    "text",
    [
        "e4 e5 Nf3 Nc6\n\nBc4 Bc5 O-O Nf6",
        "e4 e5\n\nNf3 Nc6\n\nBc4 Bc5\n\nO-O Nf6",
        "e4 e5\nNf3 Nc6 Bc4\nBc5 O-O Nf6",
        "1. e4 e5\n\n2. Nf3 Nc6\n\n3. Bc4 Bc5 4. O-O Nf6",
        "1. e4 e5 2.\n\nNf3 Nc6 3. Bc4 Bc5 4. O-O Nf6",
    ],
)
def test_one_game_with_blank_lines_in_its_moves_stays_one(text):
    game = read_one(text)

    assert (sans(game), game.warnings) == (ITALIAN, ())


def test_tags_or_json_say_that_the_moves_are_one_game():
    moves = "c4 c5 g3 g6\n\nd4 d5 Nf3 Nf6"

    for game in (read_one(pgn(moves)), read_one(json.dumps({"moves": moves}))):
        assert (len(game.moves), game.warnings) == (8, ())


def test_an_illegal_move_costs_no_other_game_without_tags():
    games = read(f"e4 e5 Ke3 Nc6\n\n{SICILIAN}\n\ne4 d5 Qd5 e6\n\n{ITALIAN}")

    assert [sans(game) for game in games] == ["illegal_move", SICILIAN, "illegal_move", ITALIAN]


@pytest.mark.parametrize("moves", ["1. d4 d5 2. c4", "d4 d5 c4", "1. d4 d5 2. c4 0-1"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "heading",
    [
        "Ed - Cy 0-1",
        "2. Ed \u2013 Cy, 0:1",
        "Game 2: Ed vs Cy (0-1)",
        "Ed 0-1 Cy",
        "## Ed-Cy 0-1",
        "White: Ed\nBlack: Cy\nResult: 0-1",
    ],
)
def test_a_heading_gives_the_players_and_the_result(heading, gap, moves):
    games = read(gap.join([heading, moves] * 2))

    assert [(game.tags, sans(game), game.warnings) for game in games] == [
        ({"White": "Ed", "Black": "Cy", "Result": "0-1"}, "d4 d5 c4", ())
    ] * 2


def test_a_heading_may_give_the_board_ratings_and_names_with_commas_and_hyphens():
    assert read_one("Board 3: Lee, Ann (1850) - Ray-Jones, B. ½-½\n1. e4 e5").tags == {
        "Board": "3",
        "White": "Lee, Ann",
        "WhiteElo": "1850",
        "Black": "Ray-Jones, B.",
        "Result": "1/2-1/2",
    }


@pytest.mark.parametrize(
    "above", ["Ed - Cy", "Ed - Cy, Leeds 2024 1-0", "Al - Di 0-1\nEd - Cy 1-0"]
)
def test_a_heading_that_is_in_doubt_has_a_warning(above):
    game = read_one(f"{above}\n1. e4 e5")

    assert (game.tags["White"], game.tags["Black"], codes(game)[-1]) == ("Ed", "Cy", "heading")


def test_a_sentence_is_no_heading():
    game = read_one("My best game - played last week\n1. e4 e5")

    assert (game.tags, codes(game)) == ({"Result": "*"}, ["dropped_text"])


def test_a_result_after_last_words_stays_with_its_game():
    games = read("1. e4 e5\nBlack resigned. 1-0\n\n1. d4 d5")

    assert [game.tags["Result"] for game in games] == ["1-0", "*"]


@pytest.mark.parametrize(
    "text",
    [
        "White: Ann\nBlack: Bob\n1. e4 e5\nResult: 1-0\n\n"
        "White: Cy\nBlack: Di\n1. d4 d5\nResult: 0-1",
        "1. e4 e5\nAnn - Bob 1-0\n\n1. d4 d5\nCy - Di 0-1\n",
        "Ann - Bob 1-0\n\n1. e4 e5\nCy - Di 0-1\n\n1. d4 d5",
        "Ann - Bob 1-0\n1. e4 e5\n\nCy - Di (London 1986) 0-1\n1. d4 d5",
        "Ann - Bob 1-0\nSpanish - Berlin\n1. e4 e5\n\nCy - Di 0-1\n1. d4 d5",
    ],
    ids=["result below", "all below", "above, touching the last", "a place", "an opening"],
)
def test_players_and_results_go_to_their_own_game(text):
    games = [(*map(game.tags.get, ("White", "Black", "Result")), sans(game)) for game in read(text)]

    assert games == [("Ann", "Bob", "1-0", "e4 e5"), ("Cy", "Di", "0-1", "d4 d5")]
