"""Another engine's offsets from a baseline, measured on games that both engines have searched."""

import math
from collections.abc import Iterator
from dataclasses import replace
from statistics import stdev

from plymill.events.screening.baseline import Baseline, MeasureName, Offset, OtherEngine
from plymill.events.screening.field import Field
from plymill.events.screening.measure import OUTCOMES, Performance, chances

NEWTON_STEPS = 3
DECIMALS = 4


def other_engine(baseline: Baseline, own: Field, other: Field) -> OtherEngine:
    """Return the offsets that give the games in *other* the residuals that they have in *own*."""
    assert other.conditions
    known = dict(_sides(own))
    pairs = [(known[key], side) for key, side in _sides(other) if key in known]
    return OtherEngine(
        engine=other.conditions.engine,
        network=other.conditions.network,
        games=len({moves for (moves, _), _ in _sides(other)} & {moves for moves, _ in known}),
        offsets={name: _offset(baseline, name, pairs) for name in baseline.measures},
    )


def _sides(field: Field) -> Iterator[tuple[tuple[str, bool], Performance]]:
    for player in field.players:
        if whole := player.performance:
            for (played, moves), opponent in zip(player.games, whole.opponents, strict=True):
                key = " ".join(move.uci for move in played.record.moves), played.color
                yield key, replace(whole, games=[moves], opponents=[opponent])


def _offset(
    baseline: Baseline, name: MeasureName, pairs: list[tuple[Performance, Performance]]
) -> Offset:
    def residual_and_slope(side: Performance, logit: float) -> tuple[float, float]:
        constant, *weights = baseline.measures[name].in_order
        means = chances([constant + logit, *weights], side.rows()[0])
        observed = sum(map(OUTCOMES[name], side.games[0]))
        return observed - sum(means), sum(mean * (1 - mean) for mean in means)

    targets, logit = [residual_and_slope(own, 0)[0] for own, _ in pairs], 0.0
    for _ in range(NEWTON_STEPS):
        found = [residual_and_slope(other, logit) for _, other in pairs]
        gaps = [residual - target for (residual, _), target in zip(found, targets, strict=True)]
        slope = sum(each for _, each in found)
        logit += sum(gaps) / slope
    error = stdev(gaps) * math.sqrt(len(gaps)) / slope
    return Offset(logit=round(logit, DECIMALS), error=round(error, DECIMALS))
