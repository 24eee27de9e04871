"""From marks of unseen games to a scale's curve, and to how far marks scatter about it."""

import math

import numpy as np

from ops.calibration.bands import Floats, Mask
from ops.calibration.rating.samples import Numbers
from plymill.scoring.rating.constants import Curve
from plymill.scoring.rating.estimate import COVERAGE

# The knots lie about this far apart, between these percentiles of the ratings.
KNOT_STEP, KNOT_RANGE = 300, (1, 99)
# A bend of the curve weighs like this many games against it.
SMOOTHING, WIDTH_SMOOTHING = 100, 300
# Where marks stop rising with the rating, a flatter curve would turn their noise into any rating.
LEAST_SLOPE, LEAST_ONE_GAME_SLOPE = 0.7, 0.55
# In rating points, so that an error of nothing has no endless weight.
MEDIAN_STEPS, MEDIAN_SOFTENING = 10, 50
# A player's say in the spread of styles stops growing at this many games.
STYLE_GAMES = 8
# A few players cannot show that there is less than this.
LEAST_STYLE = 70


def curve_of(ratings: Floats, marks: Floats, weight: Floats, players: Numbers, once: Mask) -> Curve:
    """Return the mean mark at each rating, with its standard error. *once* has no game twice."""
    knots, shares = _spline(ratings, weight, SMOOTHING)
    heights = shares @ marks
    noise, style = noise_and_style(
        (marks - np.interp(ratings, knots, heights))[once], players[once]
    )
    # One account's style bends the curve wherever it has played most of the games.
    of_players = np.array([np.bincount(players.ravel(), row.repeat(2)) for row in shares])
    errors = np.sqrt(noise**2 * (shares**2).sum(axis=1) + style**2 * (of_players**2).sum(axis=1))
    rising = _rising(knots, heights, LEAST_SLOPE)
    return Curve(ratings=knots.tolist(), marks=rising.tolist(), errors=errors.round().tolist())


def one_game_curve(marks: Floats, ratings: Floats, weight: Floats) -> Curve:
    """Return the median rating at each mark, with half of the interval that holds enough sides."""
    spread = np.ones(len(marks))
    # Least squares, weighed by the inverse of the last errors, tend to the least absolute errors.
    for _ in range(MEDIAN_STEPS):
        knots, shares = _spline(marks, weight * spread.mean() / spread, SMOOTHING)
        heights = _rising(knots, shares @ ratings, LEAST_ONE_GAME_SLOPE)
        misses = abs(ratings - np.interp(marks, knots, heights))
        spread = misses + MEDIAN_SOFTENING
    widths = (_spline(marks, weight, WIDTH_SMOOTHING)[1] @ misses).clip(min=misses.mean() / 2)
    widths *= np.quantile(misses / np.interp(marks, knots, widths), COVERAGE)
    return Curve(ratings=heights.tolist(), marks=knots.tolist(), errors=widths.round().tolist())


def _spline(xs: Floats, weight: Floats, smoothing: float) -> tuple[Floats, Floats]:
    """Return the knots of a smoothed linear spline, and each point's share in each one's height."""
    low, high = np.percentile(xs, KNOT_RANGE).round(-1)
    knots = np.linspace(low, high, 2 + int(high - low) // KNOT_STEP).round()
    hats = np.column_stack([np.interp(xs, knots, row) for row in np.eye(len(knots))])
    bends = np.diff(np.eye(len(knots)), 2, axis=0)
    gram = (hats.T * weight) @ hats + smoothing * bends.T @ bends
    return knots, np.linalg.solve(gram, hats.T * weight).astype(np.float64)


def _rising(knots: Floats, heights: Floats, least_slope: float) -> Floats:
    """Return *heights*, made at least so steep from the middle outwards."""
    excess, middle = heights - least_slope * knots, len(knots) // 2
    excess[middle:] = np.maximum.accumulate(excess[middle:])
    excess[middle::-1] = np.minimum.accumulate(excess[middle::-1])
    rising: Floats = (least_slope * knots + excess).round()
    return rising


def noise_and_style(errors: Floats, players: Numbers) -> tuple[float, float]:
    """Split games' errors into what changes between a player's games, and what stays."""
    sides, who = errors.repeat(2), players.ravel()
    games, sums, squares = np.bincount(who), np.bincount(who, sides), np.bincount(who, sides**2)
    several = games > 1
    style = 0.0
    if several.any():
        # The mean product of the errors of two of a player's games.
        products = (sums**2 - squares)[several] / (games * (games - 1))[several]
        style = float(np.average(products, 0, np.minimum(games[several], STYLE_GAMES) - 1))
    style = max(style, LEAST_STYLE**2)
    return math.sqrt(max(float((errors**2).mean()) - style, style)), math.sqrt(style)
