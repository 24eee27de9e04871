"""One player's moves against a baseline's expectation, as a z-score."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import fmean

from plymill.events.screening.baseline import Baseline, Measure, MeasureName
from plymill.events.screening.moves import CountedMove
from plymill.events.screening.regression import Vector, dot, logistic, times

MIDDLE_RATING = 2200
RATING_UNIT = 400
# Strength beyond this rating counts for more.
MASTER_RATING = 2400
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
    #: A standard deviation of strength about the rating, beyond the baseline's own spread.
    rating_doubt: float = 0.0

    def rows(self) -> list[list[Vector]]:
        """Return the value of each term for each move, game by game."""
        strength = (self.rating - MIDDLE_RATING) / RATING_UNIT
        mastery = max(0, self.rating - MASTER_RATING) / RATING_UNIT

        def row(move: CountedMove, gap: float) -> Vector:
            glance = (mastery, *move.glance.terms(strength)) if move.glance else ()
            return 1.0, strength, gap, *move.features, *glance

        rows: list[list[Vector]] = []
        for game, opponent in zip_longest(self.games, self.opponents):
            # Good moves are easier to find against a weaker opponent.
            gap = math.tanh((self.rating - opponent) / RATING_UNIT) if opponent else 0.0
            rows.append([row(move, gap) for move in game or ()])
        return rows


@dataclass(frozen=True, slots=True)
class Tally:
    """One measure over a performance, as means a move."""

    observed: float
    expected: float
    #: Game by game.
    expected_by_move: list[list[float]]
    # The variance of observed less expected comes from three sources.
    of_chance: float
    of_players: float
    of_baseline: float
    #: A skewed mean is close to normal once it is raised to this (Wilson and Hilferty).
    power: float

    @property
    def variance(self) -> float:
        return self.of_chance + self.of_players + self.of_baseline

    @property
    def z(self) -> float:
        mean, deviation = self._power_of_ratio()
        return (math.pow(self.observed / self.expected, self.power) - mean) / deviation

    @property
    def usual(self) -> tuple[float, float]:
        """The range that holds 95% of such performances."""
        mean, deviation = self._power_of_ratio()
        ends = max(0.0, mean - Z_95 * deviation), mean + Z_95 * deviation
        low, high = (min(1.0, self.expected * math.pow(end, 1 / self.power)) for end in ends)
        return low, high

    def _power_of_ratio(self) -> tuple[float, float]:
        """Return the mean and deviation of observed over expected, raised to the power."""
        variation = math.sqrt(self.variance) / self.expected
        return 1 - self.power * (1 - self.power) * variation**2 / 2, self.power * variation


@dataclass(frozen=True, slots=True)
class Measured:
    match: Tally
    loss: Tally
    find: Tally | None
    correlation: float
    find_correlation: float

    @property
    def z_quality(self) -> float:
        """Of the match and the loss together."""
        return (self.match.z - self.loss.z) / math.sqrt(2 + 2 * self.correlation)

    @property
    def z(self) -> float:
        if self.find is None:
            return self.z_quality
        return (self.z_quality + self.find.z) / math.sqrt(2 + 2 * self.find_correlation)

    @property
    def baseline_error(self) -> float:
        """The standard error that the baseline's own sample leaves in z."""
        return math.sqrt(fmean(each.of_baseline / each.variance for each in self._tallies))

    @property
    def error(self) -> float:
        """The standard error of z as a measure of this player's level."""
        return math.sqrt(1 - fmean(each.of_players / each.variance for each in self._tallies))

    @property
    def _tallies(self) -> list[Tally]:
        return [each for each in (self.match, self.loss, self.find) if each]


OUTCOMES: dict[MeasureName, Outcome] = {
    "match": lambda move: float(move.matched),
    "loss": lambda move: move.loss,
    "find": lambda move: move.find,
}
POWERS: dict[MeasureName, float] = {"match": 1, "loss": 1 / 3, "find": 2 / 3}


def chances(weights: Vector, rows: Sequence[Vector]) -> list[float]:
    return [min(max(logistic(dot(weights, row)), LEAST_CHANCE), 1 - LEAST_CHANCE) for row in rows]


def measure(performance: Performance, baseline: Baseline, *, in_fit: bool = False) -> Measured:
    """Compare a performance. If it was *in_fit*, the baseline's error does not add to its own."""
    rows = performance.rows()
    tallies = {
        name: _tally(performance, rows, name, model, in_fit)
        for name, model in baseline.measures.items()
    }
    return Measured(
        tallies["match"],
        tallies["loss"],
        tallies.get("find"),
        baseline.correlation,
        baseline.find_correlation or 0.0,
    )


def _tally(
    performance: Performance,
    rows: list[list[Vector]],
    name: MeasureName,
    model: Measure,
    in_fit: bool,
) -> Tally:
    weights, outcome = model.in_order, OUTCOMES[name]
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
    of_rating = (model.weights["rating"] * performance.rating_doubt / RATING_UNIT) ** 2
    return Tally(
        observed=sum(outcome(move) for game in performance.games for move in game) / count,
        expected=sum(map(sum, means)) / count,
        expected_by_move=means,
        of_chance=spread.move * spread.game * sum(slopes) / count**2,
        of_players=(spread.player + of_rating) * sum(slopes) ** 2 / count**2,
        of_baseline=of_baseline / count**2,
        power=POWERS[name],
    )
