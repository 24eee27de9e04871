"""The three tests that can flag a player, and how they share the field's false alarms."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple, Self

from plymill.events.screening.baseline import Baseline
from plymill.events.screening.field import LEAST_GAMES, LEAST_MOVES
from plymill.events.screening.measure import Measured, Performance, measure
from plymill.events.screening.report import Test

#: The chance that a wholly honest field has any flag.
FALSE_ALARM_CHANCE = 0.05
# Of that, what each of the two further tests may use. The test of all moves has the rest.
FURTHER_SHARE = 0.1
# The moves in which the rating is expected to lose most.
CRITICAL_SHARE = 1 / 3
# With fewer, the best games are most of the event.
LEAST_GAMES_TO_CHOOSE_FROM = LEAST_GAMES + 2
DECIMALS = 2

_NORMAL = NormalDist()


class Thresholds(NamedTuple):
    main: float
    further: float


def thresholds(players: int) -> Thresholds:
    """Return the z-scores from which one of so many players is flagged.

    >>> thresholds(100), thresholds(900)
    (Thresholds(main=3.35, further=3.88), Thresholds(main=3.91, further=4.39))
    """
    chance = 1 - math.pow(1 - FALSE_ALARM_CHANCE, 1 / players)
    shares = 1 - 2 * FURTHER_SHARE, FURTHER_SHARE
    return Thresholds(*(round(-_NORMAL.inv_cdf(share * chance), DECIMALS) for share in shares))


@dataclass(frozen=True, slots=True)
class Result:
    rating: int
    all_moves: Measured
    z_critical: float | None
    z_games: float | None

    @classmethod
    def of(cls, performance: Performance, baseline: Baseline) -> Self:
        whole = measure(performance, baseline)
        critical = _z_critical(performance, whole, baseline)
        return cls(performance.rating, whole, critical, _z_games(performance, baseline))

    def flags(self, limits: Thresholds) -> tuple[Test, ...]:
        tests: dict[Test, tuple[float | None, float]] = {
            "all_moves": (self.all_moves.z, limits.main),
            "critical_moves": (self.z_critical, limits.further),
            "some_games": (self.z_games, limits.further),
        }
        return tuple(
            test for test, (z, least) in tests.items() if z and round(z, DECIMALS) >= least
        )


def critical_moves(whole: Measured) -> list[list[bool]]:
    """Say, game by game, which moves are critical."""
    risks = sorted(risk for game in whole.loss.expected_by_move for risk in game)
    least = risks[int((1 - CRITICAL_SHARE) * len(risks))]
    return [[risk >= least for risk in game] for game in whole.loss.expected_by_move]


def _z_critical(performance: Performance, whole: Measured, baseline: Baseline) -> float | None:
    games = [
        [move for move, is_critical in zip(game, marks, strict=True) if is_critical]
        for game, marks in zip(performance.games, critical_moves(whole), strict=True)
    ]
    if sum(map(len, games)) < LEAST_MOVES:
        return None
    return measure(replace(performance, games=games), baseline).z


def _z_games(performance: Performance, baseline: Baseline) -> float | None:
    """Return the z that is as rare as the best games' is, among all ways to choose so many."""
    count = len(performance.games)
    if count < LEAST_GAMES_TO_CHOOSE_FROM:
        return None

    def only(*places: int) -> Performance:
        opponents = [performance.opponents[each] for each in places if performance.opponents]
        games = [performance.games[each] for each in places]
        return replace(performance, games=games, opponents=opponents)

    ranked = sorted(range(count), key=lambda place: -measure(only(place), baseline).z)
    best = only(*ranked[:LEAST_GAMES])
    if sum(map(len, best.games)) < LEAST_MOVES:
        return None
    # `NormalDist.cdf` is 0 far out in the tail.
    tail = math.erfc(measure(best, baseline).z / math.sqrt(2)) / 2
    return -_NORMAL.inv_cdf(min(0.5, max(1e-300, math.comb(count, LEAST_GAMES) * tail)))
