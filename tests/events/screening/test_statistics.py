"""The fit and the z-score, on simulated players whose true spreads are known."""

import random
from statistics import fmean, pstdev

import pytest

from plymill.events.screening.fit import fit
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
