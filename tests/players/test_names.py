import chess
import pytest

from plymill.model.errors import InputError, NotFoundError
from plymill.players.names import choose_name, color_of

GAMES = {"Polgár, Judit": 5, "Judit Polgar": 1, "Polgar, Susan": 2, "ann": 1, "Ann Lee": 3, "?": 9}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("judit POLGAR", "Polgár, Judit"), ("Susan", "Polgar, Susan"), ("Ann", "ann")],
)
def test_a_name_is_found_in_any_spelling_and_a_whole_name_beats_a_part(typed, meant):
    assert choose_name(typed, GAMES) == meant


@pytest.mark.parametrize(
    ("typed", "error", "cause"),
    [
        ("Polgar", InputError, 'several players: "Polgár, Judit", "Polgar, Susan"'),
        ("Pol", NotFoundError, 'most games: "Polgár, Judit", "Ann Lee"'),
        ("?", NotFoundError, "No game"),
        (" ", InputError, "Give the player's name"),
    ],
)
def test_a_name_that_is_not_one_players_is_refused_with_the_choices(typed, error, cause):
    with pytest.raises(error, match=cause):
        choose_name(typed, GAMES)


@pytest.mark.parametrize(
    ("typed", "name"),
    [("michal", "Michał"), ("SOREN", "Søren"), ("yilmaz", "Yılmaz"), ("o'kelly", "O\u2019Kelly")],  # noqa: RUF001
)
def test_a_name_is_found_from_an_english_keyboard(typed, name):
    assert choose_name(typed, {name: 1}) == name


def test_names_that_only_sound_alike_stay_two_players():
    assert color_of("章伟", {"White": "张伟", "Black": "章伟"}) == chess.BLACK


def test_a_game_against_oneself_has_no_side():
    assert color_of("Ann Lee", {"White": "Bob", "Black": "Lee, Ann"}) == chess.BLACK
    assert color_of("Ann", {"White": "ann", "Black": "Ann"}) is None
