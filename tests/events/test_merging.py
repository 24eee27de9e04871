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
    ("sent", "results"),
    [
        ("1 Cat Dan 0-1", "1-0 0-1 1-0 1-0 *"),
        ("1 Cat Dan 0-1\n1 Ann Bob 0-1", "0-1 0-1 1-0 1-0 *"),
        ("1 Ann Cat 0-1\n1 Bob Dan 0-1\n1 Eve Fay 0-1", "0-1 0-1 0-1 *"),
        ("1 Ida Jo 0-1\n1 Kim Lou 0-1\n1 Max Ned 0-1", "1-0 1-0 1-0 1-0 * 0-1 0-1 0-1"),
        ("1 Cat Dan 0-1\n2 Ann Dan 0-1\n3 Ann Eve 1-0", "1-0 0-1 1-0 1-0 0-1 1-0"),
    ],
)
def test_by_default_a_round_goes_only_where_most_of_it_is_sent(sent, results):
    old = games("1 Ann Bob 1-0\n1 Cat Dan 1-0\n1 Eve Fay 1-0\n1 Gus Hal 1-0\n2 Ann Cat *")

    event = merged(entries_of(old), entries_of(games(sent)), Replace.AUTO, lambda entry: entry)

    assert " ".join(each.tags["Result"] for each in event) == results
