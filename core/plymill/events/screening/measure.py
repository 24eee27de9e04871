"""One player's moves against a baseline's expectation, as a z-score."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import NormalDist

from plymill.events.screening.baseline import TERMS, Baseline, Measure
from plymill.events.screening.moves import CountedMove
from plymill.events.screening.regression import Vector, dot, logistic, times

MIDDLE_RATING = 2200
RATING_UNIT = 400
# The chance that a wholly honest field has any flag.
FALSE_ALARM_CHANCE = 0.05
Z_95 = 1.96
# No move is taken to be surer than this, so that every variance is above zero.
LEAST_CHANCE = 1e-4

Outcome = Callable[[CountedMove], float]


@dataclass(frozen=True, slots=True)
class Performance:
    """A player's counted moves in one event, game by game. No game is empty."""

    #: On today's scale.
    rating: int
    games: Sequence[Sequence[CountedMove]]
    #: The opponent's rating in each game. Where it is not given, it is taken for the player's.
    opponents: Sequence[int | None] = ()

    def rows(self) -> list[list[Vector]]:
        """Return the value of each term for each move, game by game."""
        strength = (self.rating - MIDDLE_RATING) / RATING_UNIT
        rows: list[list[Vector]] = []
        for game, opponent in zip_longest(self.games, self.opponents):
            # Good moves are easier to find against a weaker opponent.
            gap = math.tanh((self.rating - opponent) / RATING_UNIT) if opponent else 0.0
            rows.append([(1.0, strength, gap, *move.features) for move in game or ()])
        return rows


@dataclass(frozen=True, slots=True)
class Tally:
    """One measure over a performance, as means a move."""

    observed: float
    expected: float
    expected_by_game: list[float]
    # The variance of observed less expected comes from three sources.
    of_chance: float
    of_players: float
    of_baseline: float

    @property
    def variance(self) -> float:
        return self.of_chance + self.of_players + self.of_baseline


@dataclass(frozen=True, slots=True)
class Measured:
    match: Tally
    loss: Tally
    correlation: float

    @property
    def z_match(self) -> float:
        return (self.match.observed - self.match.expected) / math.sqrt(self.match.variance)

    @property
    def z_loss(self) -> float:
        mean, deviation = self._cube_root_of_loss()
        return (mean - math.cbrt(self.loss.observed / self.loss.expected)) / deviation

    @property
    def z(self) -> float:
        return (self.z_match + self.z_loss) / math.sqrt(2 + 2 * self.correlation)

    @property
    def baseline_error(self) -> float:
        """The standard error that the baseline's own sample leaves in z."""
        return math.sqrt(sum(each.of_baseline / each.variance for each in self._tallies) / 2)

    @property
    def error(self) -> float:
        """The standard error of z as a measure of this player's level."""
        return math.sqrt(1 - sum(each.of_players / each.variance for each in self._tallies) / 2)

    @property
    def usual_match(self) -> tuple[float, float]:
        reach = Z_95 * math.sqrt(self.match.variance)
        return max(0.0, self.match.expected - reach), min(1.0, self.match.expected + reach)

    @property
    def usual_loss(self) -> tuple[float, float]:
        mean, deviation = self._cube_root_of_loss()
        low, high = max(0.0, mean - Z_95 * deviation), mean + Z_95 * deviation
        return self.loss.expected * low**3, self.loss.expected * high**3

    @property
    def _tallies(self) -> tuple[Tally, Tally]:
        return self.match, self.loss

    def _cube_root_of_loss(self) -> tuple[float, float]:
        """A mean loss is skewed, but its cube root is close to normal (Wilson and Hilferty)."""
        deviation = math.sqrt(self.loss.variance) / self.loss.expected / 3
        return 1 - deviation**2, deviation


def matched(move: CountedMove) -> float:
    return float(move.matched)


def lost(move: CountedMove) -> float:
    return move.loss


def chances(weights: Vector, rows: Sequence[Vector]) -> list[float]:
    return [min(max(logistic(dot(weights, row)), LEAST_CHANCE), 1 - LEAST_CHANCE) for row in rows]


def measure(performance: Performance, baseline: Baseline, *, in_fit: bool = False) -> Measured:
    """Compare a performance. If it was *in_fit*, the baseline's error does not add to its own."""
    return Measured(
        _tally(performance, baseline.match, matched, in_fit),
        _tally(performance, baseline.loss, lost, in_fit),
        baseline.correlation,
    )


def flag_threshold(players: int) -> float:
    """Return the z that the highest of so many honest players passes in one event of twenty.

    >>> round(flag_threshold(100), 1), round(flag_threshold(900), 1)
    (3.3, 3.9)
    """
    return NormalDist().inv_cdf((1 - FALSE_ALARM_CHANCE) ** (1 / players))


def _tally(performance: Performance, model: Measure, outcome: Outcome, in_fit: bool) -> Tally:
    weights = [model.weights[term] for term in TERMS]
    rows = performance.rows()
    means = [chances(weights, game) for game in rows]
    # How far each move's mean would shift with a shift on the logistic scale.
    slopes = [mean * (1 - mean) for game in means for mean in game]
    count = len(slopes)
    of_baseline = 0.0
    if not in_fit:
        columns = zip(*(row for game in rows for row in game), strict=True)
        gradient = [dot(column, slopes) for column in columns]
        of_baseline = max(0.0, dot(gradient, times(model.covariance, gradient)))
    spread = model.spread
    return Tally(
        observed=sum(outcome(move) for game in performance.games for move in game) / count,
        expected=sum(map(sum, means)) / count,
        expected_by_game=[sum(game) / len(game) for game in means],
        of_chance=spread.move * spread.game * sum(slopes) / count**2,
        of_players=spread.player * sum(slopes) ** 2 / count**2,
        of_baseline=of_baseline / count**2,
    )
