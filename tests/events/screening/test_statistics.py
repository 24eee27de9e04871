"""The fit and the z-score, on simulated players whose true spreads are known."""

import random
from dataclasses import replace
from statistics import fmean, pstdev

import pytest

from plymill.events.screening.fit import fit
from plymill.events.screening.flags import Result, Thresholds, critical_moves
from plymill.events.screening.measure import Performance, measure
from plymill.events.screening.moves import FEATURES, CountedMove
from plymill.events.screening.regression import logistic

GAME_VARIANCE, PLAYER_VARIANCE = 0.16, 0.04
PER_400_POINTS, IF_FORCING = 0.3, 2.0


def simulated(chance, games=6, forcing=0.2, boost=0.0):
    rating, own = chance.randint(1500, 2700), chance.gauss(boost, PLAYER_VARIANCE**0.5)

    def move(level):
        is_forcing = float(chance.random() < forcing)
        matched = chance.random() < logistic(level + IF_FORCING * is_forcing)
        features = (is_forcing, *[0.0] * (len(FEATURES) - 1))
        return CountedMove(20, "", features, matched, 0.0 if matched else chance.random() ** 2)

    usual = PER_400_POINTS * (rating - 2200) / 400 - 0.4
    levels = [chance.gauss(usual + own, GAME_VARIANCE**0.5) for _ in range(games)]
    return Performance(rating, [[move(level) for _ in range(25)] for level in levels])


def fitted_on(players, baseline, seed=0):
    chance = random.Random(seed)
    return fit([simulated(chance) for _ in range(players)], baseline.conditions, "", 3 * players)


@pytest.fixture(scope="module")
def large(baseline):
    return fitted_on(250, baseline)


def scores(used, **traits):
    chance = random.Random(1)
    return [measure(simulated(chance, **traits), used).z for _ in range(200)]


def test_the_fit_recovers_what_was_simulated(large):
    assert large.match.weights["rating"] == pytest.approx(PER_400_POINTS, abs=0.07)
    assert large.match.weights[FEATURES[0]] == pytest.approx(IF_FORCING, abs=0.15)
    # Of 25 moves with a variance of about 0.21 each.
    assert large.match.spread.game == pytest.approx(1 + 24 * 0.21 * GAME_VARIANCE, rel=0.15)
    assert large.match.spread.player == pytest.approx(PLAYER_VARIANCE, rel=0.5)


@pytest.mark.parametrize("traits", [{}, {"games": 11}, {"forcing": 0.6}], ids=str)
def test_honest_players_are_standard_normal_however_long_or_forcing_their_event(large, traits):
    honest = scores(large, **traits)

    assert abs(fmean(honest)) < 0.25
    assert 0.85 < pstdev(honest) < 1.15


def test_the_doubt_of_ratings_is_not_counted_in_the_players_spread_too(baseline):
    chance = random.Random(0)
    sure = [simulated(chance) for _ in range(60)]
    unsure = [replace(each, rating_doubt=150) for each in sure]

    whole, rest = (fit(each, baseline.conditions, "", 180).match for each in (sure, unsure))

    doubt = (whole.weights["rating"] * 150 / 400) ** 2
    # The sample's 900 pairs of games weigh against the usual value's 1,000.
    assert whole.spread.player - rest.spread.player == pytest.approx(doubt * 9 / 19, rel=0.1)


def test_help_raises_z(large):
    assert fmean(scores(large, boost=1.5)) > 3.5


def test_a_small_baseline_owns_to_its_error(large, baseline):
    player = simulated(random.Random(2))
    small = [measure(player, fitted_on(8, baseline, seed)) for seed in range(20)]

    claimed = fmean(result.match.of_baseline for result in small) ** 0.5
    assert claimed == pytest.approx(pstdev(result.match.expected for result in small), rel=0.45)
    assert fmean(each.baseline_error for each in small) > 3 * measure(player, large).baseline_error


def test_helped_players_in_the_fit_do_not_hide_each_other(baseline):
    chance = random.Random(3)
    field = [simulated(chance, boost=3.0 * (number < 5)) for number in range(60)]

    own = fit(field, baseline.conditions, "", 180)

    assert [measure(player, own, in_fit=True).z > 3.2 for player in field] == [1] * 5 + [0] * 55


def helped_where(player, is_helped):
    games = [
        [
            replace(move, matched=True, loss=0.0) if is_helped(place, number) else move
            for number, move in enumerate(game)
        ]
        for place, game in enumerate(player.games)
    ]
    return replace(player, games=games)


def test_the_further_tests_keep_their_share_of_false_alarms(large):
    chance = random.Random(4)
    results = [Result.of(simulated(chance, games=9), large) for _ in range(100)]

    flags = [flag for each in results for flag in each.flags(Thresholds(9, 1.64))]

    assert flags.count("critical_moves") <= 9
    assert flags.count("some_games") <= 9


def test_help_in_three_games_of_many_shows_in_their_own_test(large):
    player = helped_where(simulated(random.Random(5), games=14), lambda place, _: place < 3)

    result = Result.of(player, large)

    assert result.z_games > result.all_moves.z + 1
    assert result.flags(Thresholds(3.35, 3.88)) == ("some_games",)


def test_help_in_the_critical_moves_shows_most_in_their_own_test(large):
    player = simulated(random.Random(6), games=9, forcing=0.65)
    critical = critical_moves(measure(player, large))

    result = Result.of(helped_where(player, lambda place, number: critical[place][number]), large)

    assert result.z_critical > result.all_moves.z + 1
    assert "critical_moves" in result.flags(Thresholds(3.35, 3.88))
