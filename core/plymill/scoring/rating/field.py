"""The ratings of all who met in an event, estimated together.

A game's level says little of one player, but a field's games fix its mean well. The gaps then
place each player in the field, as a performance rating does, but against opponents whose own
strength is estimated too. The model is normal, and is solved by Gauss-Seidel sweeps.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from statistics import fmean

from plymill.model.record import RatingEstimate
from plymill.scoring.rating.constants import Constants, constants
from plymill.scoring.rating.estimate import interval, pooled_level
from plymill.scoring.rating.marks import Mark

#: Each player's games: the opponent, and the player's own mark.
Schedule = Mapping[str, list[tuple[str, Mark]]]

SWEEPS = 30
# A field's spread is learnt from its games. It starts as an open's, weighing so many players.
USUAL_SPREAD, USUAL_PLAYERS = 200, 4


def estimate_field(
    games: Iterable[tuple[str, str, Mark]], fit: Constants | None = None
) -> dict[str, RatingEstimate]:
    """Return everyone's estimate. A game is its White, its Black and White's mark, on one scale."""
    schedule = defaultdict(list)
    for white, black, mark in sorted(
        games, key=lambda game: (*game[:2], game[2].level, game[2].gap)
    ):
        schedule[white].append((black, mark))
        schedule[black].append((white, mark.reversed()))
    found: dict[str, RatingEstimate] = {}
    for group in _groups(schedule):
        found |= _estimates(group, fit or constants())
    return found


def _groups(schedule: Schedule) -> Iterator[Schedule]:
    """Yield the players whom games connect. One section says nothing of another's strength."""
    seen: set[str] = set()
    for first in schedule:
        if first not in seen:
            seen.add(first)
            group = [first]
            for player in group:
                for opponent, _ in schedule[player]:
                    if opponent not in seen:
                        seen.add(opponent)
                        group.append(opponent)
            yield {player: schedule[player] for player in group}


def _estimates(schedule: Schedule, fit: Constants) -> dict[str, RatingEstimate]:
    marks = [mark for games in schedule.values() for _, mark in games]
    scale, mean = marks[0].scale, fmean(mark.level for mark in marks)
    own = fit.scales[scale]
    centre, shared_variance = pooled_level(own, mean, len(marks) // 2)
    # Gaps are in rating points, and all else is in marks.
    rating = own.curve.rating_at(centre)
    above, below = (own.curve.mark_at(rating + sign * USUAL_SPREAD) for sign in (1, -1))
    slope = (above - below) / (2 * USUAL_SPREAD)
    # A game's level is half one player's doing, which quarters its precision.
    of_level, of_gap = 1 / (4 * (own.noise**2 + own.style**2)), 1 / (slope * fit.gap.noise) ** 2
    evidence = {
        player: sum(
            2 * of_level * (mark.level - mean) + of_gap * slope * mark.gap for _, mark in games
        )
        for player, games in schedule.items()
    }
    leads, variances = _solved(schedule, evidence, of_level, of_gap, slope * USUAL_SPREAD)
    return {
        player: interval(scale, fit, centre + lead, math.sqrt(shared_variance + variances[player]))
        for player, lead in leads.items()
    }


def _solved(
    schedule: Schedule, evidence: Mapping[str, float], of_level: float, of_gap: float, usual: float
) -> tuple[dict[str, float], dict[str, float]]:
    """Return each player's lead over the field's mean, and its variance."""
    opponents = {player: [each for each, _ in games] for player, games in schedule.items()}
    leads, variances = dict.fromkeys(schedule, 0.0), dict.fromkeys(schedule, 0.0)
    field_variance = usual**2
    for _ in range(SWEEPS):
        for player, met in opponents.items():
            variance = variances[player] = 1 / (len(met) * (of_level + of_gap) + 1 / field_variance)
            opposition = sum(map(leads.__getitem__, met))
            leads[player] = variance * (evidence[player] + (of_gap - of_level) * opposition)
        squares = sum(lead**2 for lead in leads.values()) + sum(variances.values())
        field_variance = (squares + USUAL_PLAYERS * usual**2) / (len(leads) + USUAL_PLAYERS)
    return leads, variances
