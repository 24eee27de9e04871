import random

import pytest

from plymill.players.measures import MEASURES
from plymill.players.norms import fitted_norms
from plymill.players.profile import profile_of
from plymill.scoring.rating.constants import constants
from tests.players.made_up import NORMS, games

FORK, HANGING, PIN, MATE = (f"allowed.{name}" for name in ("fork", "hangingPiece", "pin", "mate"))


def profile(played):
    return profile_of("Ann", played, NORMS)


def figure(played, key):
    made = profile(played)
    return next(each for each in (*made.allowed, *made.clock, *made.chances) if each.key == key)


def advice(played):
    return [finding.figure.key for finding in profile(played).advice]


@pytest.mark.parametrize(
    ("count", "forks", "standing"),
    [(40, 2, "worse"), (40, 1.2, "usual"), (40, 0.3, "better"), (19, 9, "few_games")],
)
def test_a_figure_stands_out_only_where_chance_cannot_explain_it(count, forks, standing):
    found = figure(games(count, {FORK: forks}), FORK)

    assert (found.value, found.norm, found.standing) == (2 * forks, 2, standing)


def test_a_norm_follows_each_games_rating_and_search():
    assert figure(games(20, rating=2600), FORK).norm == 1.22
    assert figure(games(20, search="standard"), FORK).norm == 1.0
    assert figure(games(10) + games(10, search="standard"), FORK).norm == 1.5


@pytest.mark.parametrize(
    ("changes", "notice"),
    [({"search": None}, "shallow_search"), ({"rating": None, "mark": None}, "no_rating")],
)
def test_games_that_no_norm_fits_get_a_reason_and_no_advice(changes, notice):
    played = games(40, {FORK: 5}, **changes)

    found = figure(played, FORK)
    assert (found.value, found.norm, found.standing) == (10, None, "no_norm")
    assert [each.code for each in profile(played).notices] == [notice]
    assert advice(played) == []


def test_a_player_without_a_lichess_rating_is_set_beside_those_who_play_as_well():
    mark = round(constants().scales["lichess"].curve.mark_at(2200))
    played = games(200, rating=None, mark=mark, speed="classical")

    assert dict(profile(played).peers) == {"rating": 2200, "source": "play", "scale": "lichess"}
    assert figure(played, FORK).norm == 1.49
    assert figure(played, "hasty").norm is None


def test_advice_is_the_three_costliest_excesses_with_different_games_for_each():
    made = profile(games(60, {PIN: 1.5, FORK: 3, MATE: 1.2, HANGING: 2, "errors.endgame": 0.5}))

    assert [finding.figure.key for finding in made.advice] == [FORK, HANGING, PIN]
    assert len({example.index for each in made.advice for example in each.examples}) == 9
    assert made.advice[0].target == 1.81
    assert made.advice[0].examples[0].url == "https://lichess.org/abcd1234#0"


def test_few_games_or_a_few_bad_ones_are_never_a_finding():
    assert advice(games(19, {FORK: 9})) == []
    assert advice(games(4, {FORK: 20}) + games(36)) == []
    assert advice(games(5, {FORK: 20}) + games(35)) == [FORK]


def test_the_same_excess_is_believed_more_from_more_games():
    few, many = (profile(games(count, {FORK: 2})).advice[0].worth for count in (20, 500))

    # All of the excess over the target would be 100 games x 1.09 forks x 0.2 points.
    assert few < 0.5 * 21.9 < 0.9 * 21.9 < many < 21.9


def test_neither_the_order_of_the_games_nor_a_copy_changes_the_profile():
    played = games(30, {FORK: 1.7}) + games(25, {PIN: 2.3}, is_white=False, rating=1433)

    assert profile(random.Random(1).sample(played * 2, 110)) == profile(played)


def test_periods_hold_every_dated_game_and_each_is_long_enough_to_judge():
    periods = profile(games(70) + games(3, day=None)).periods

    assert [(each.name, each.games) for each in periods] == [
        ("2025-01-01 to 2025-01-20", 20),
        ("2025-01-21 to 2025-02-09", 20),
        ("2025-02-10 to 2025-03-11", 30),
    ]


def test_no_games_make_an_empty_profile():
    made = profile([])

    assert (made.games, made.overall.score.value, made.advice) == (0, None, ())


def test_every_measure_has_a_fitted_norm_and_stronger_players_err_less():
    norms = fitted_norms().measures

    assert norms.keys() == MEASURES.keys()
    assert norms["errors"].per_rating_point < 0 < norms["accuracy"].per_rating_point
