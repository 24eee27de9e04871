"""How often screening flags honest players, and how often those with help."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, pstdev

from ops.calibration.screening.games import BAND_EDGES, band_of
from plymill.events.screening.baseline import Baseline
from plymill.events.screening.field import doubt_of
from plymill.events.screening.flags import Result, thresholds
from plymill.events.screening.measure import Performance
from plymill.events.screening.moves import CountedMove

PLANTED_RATINGS = (1600, 1800, 2000, 2200, 2400, 2600)
ROUNDS = 9


def calibration(people: Sequence[Performance], baseline: Baseline) -> Iterator[str]:
    limits = thresholds(len(people))
    yield from _header("Rating", "Players", "Mean z", "Deviation", "z of 2 or more", "Flagged")
    for band, players in _by_band(people).items():
        results = [Result.of(player, baseline) for player in players]
        scores = [each.all_moves.z for each in results]
        high, flagged = (
            sum(z >= 2 for z in scores),
            sum(any(each.flags(limits)) for each in results),
        )
        yield _row(
            band, len(scores), f"{fmean(scores):+.2f}", f"{pstdev(scores):.2f}", high, flagged
        )


def power(
    title: str, groups: Mapping[object, Sequence[Performance]], baseline: Baseline, field_size: int
) -> Iterator[str]:
    limits = thresholds(field_size)
    yield from _header(title, "Mean z", "Lowest z", "Flagged")
    for name, players in groups.items():
        results = [Result.of(player, baseline) for player in players]
        scores = [each.all_moves.z for each in results]
        flagged = f"{sum(any(each.flags(limits)) for each in results)} of {len(results)}"
        yield _row(name, f"{fmean(scores):+.1f}", f"{min(scores):+.1f}", flagged)


def planted(sides: Sequence[Sequence[CountedMove]]) -> dict[object, Sequence[Performance]]:
    """Enter each run of nine sides of engine games as a player, at each of several ratings."""
    runs = [sides[start : start + ROUNDS] for start in range(0, len(sides) - ROUNDS + 1, ROUNDS)]
    return {
        rating: [Performance(rating, run, (), doubt_of(rating)) for run in runs]
        for rating in (PLANTED_RATINGS if runs else ())
    }


def _by_band(people: Sequence[Performance]) -> dict[str, Sequence[Performance]]:
    names = [f"under {BAND_EDGES[0]}", *(f"from {edge}" for edge in BAND_EDGES)]
    bands: dict[str, Sequence[Performance]] = {
        name: members
        for band, name in enumerate(names)
        if (members := [player for player in people if band_of(player.rating) == band])
    }
    return bands | {"all": people}


def _header(*titles: str) -> list[str]:
    return [_row(*titles), _row(*["---"] * len(titles))]


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"
