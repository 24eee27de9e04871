import pytest

from plymill.events.choices import Replace
from plymill.events.merging import merged
from tests.events.building import entries_of, game, games


@pytest.mark.parametrize(
    ("replaced", "results"),
    [("rounds", "1:1-0 2:0-1 3:*"), ("games", "1:1-0 2:0-1 2:1-0 3:*"), ("all", "3:* 2:0-1")],
)
def test_new_games_take_the_place_of_those_that_they_correct(replaced, results):
    old = entries_of(games("1 Ann Bob 1-0\n2 Ann Cat 1-0\n2 Bob Dan 1-0"))
    new = entries_of(games("3 Ann Dan *\n2 Cat Ann 0-1"))

    event = merged(old, new, Replace(replaced), lambda entry: entry)

    assert " ".join(f"{each.round}:{each.tags['Result']}" for each in event) == results


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (games("1.1 Ann Bob 1-0"), games("1.2 Bob Ann 1-0")),
        (games("? Ann Bob 1-0F"), games("? Bob Ann 1-0F")),
        tuple(game("?", "Ann", "Bob", "1-0", "", Date=f"2026.05.0{day}") for day in (1, 8)),
    ],
)
def test_the_next_game_of_two_players_does_not_replace_their_last(old, new):
    assert len(merged(entries_of(old), entries_of(new), Replace.GAMES, lambda entry: entry)) == 2


@pytest.mark.parametrize(
    ("sent", "pairs"),
    [
        ("1 Cat Dan 0-1", "AnnBob CatDan EveBYE AnnCat"),
        ("1 Cat Daniel 1-0", "AnnBob EveBYE AnnCat CatDaniel"),
        ("1 Ann Dan 0-1\n1 Bob Cat 0-1", "EveBYE AnnCat AnnDan BobCat"),
        ("1 Gus Hal 0-1\n1 Ida BYE 1-0", "AnnBob CatDan EveBYE AnnCat GusHal IdaBYE"),
        ("1.2 Bob Ann 0-1F", "AnnBob CatDan EveBYE AnnCat BobAnn"),
    ],
    ids=["a result", "a name", "the pairings", "the rest of a round", "a match's next game"],
)
def test_by_default_only_the_games_of_those_players_go_however_often_it_is_sent(sent, pairs):
    event = entries_of(games("1 Ann Bob 1-0\n1 Cat Dan 1-0\n1 Eve BYE 1-0\n2 Ann Cat *"))

    for _ in range(2):
        event = merged(event, entries_of(games(sent)), Replace.AUTO, lambda entry: entry)

        assert " ".join(each.tags["White"] + each.tags["Black"] for each in event) == pairs


@pytest.mark.parametrize(
    "sent",
    [
        game(1, "Bob", "Ann", "1-0", "1. d4 d5"),
        game(1, "Ann", "Bob", "1-0", "1. d4 d5", Date="2026.05.02"),
        game(1, "Ann", "Bob", "1-0", ""),
    ],
    ids=["the other colours", "another day", "its bare result"],
)
def test_by_default_a_game_outlasts_what_does_not_correct_it_under_one_round_tag(sent):
    event = first = entries_of(game(1, "Ann", "Bob", "1-0", Date="2026.05.01"))

    for _ in range(2):
        event = merged(event, entries_of(sent), Replace.AUTO, lambda entry: entry)

        assert event == first + entries_of(sent)


@pytest.mark.parametrize(("round", "result"), [("1", "*"), ("1.1", "1-0")])
def test_a_game_is_replaced_although_its_date_is_corrected_too(round, result):
    old = entries_of(game(round, "Ann", "Bob", result, Date="2026.04.26"))
    new = entries_of(game(round, "Ann", "Bob", "1-0", "1. e4 e5 2. d4", Date="2026.05.01"))

    assert merged(old, new, Replace.AUTO, lambda entry: entry) == new
