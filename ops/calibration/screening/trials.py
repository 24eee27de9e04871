"""How often screening flags honest players, and how often those with help."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean, pstdev

from ops.calibration.screening.games import BAND_EDGES, band_of
from plymill.events.screening.baseline import Baseline
from plymill.events.screening.measure import Performance, flag_threshold, measure
from plymill.events.screening.moves import CountedMove

PLANTED_RATINGS = (1600, 1800, 2000, 2200, 2400, 2600)
ROUNDS = 9
SHARES = {"a tenth": 1 / 10, "a fifth": 1 / 5, "a third": 1 / 3, "half": 1 / 2}
DRAWS = 5


def calibration(people: Sequence[Performance], baseline: Baseline) -> Iterator[str]:
    threshold = flag_threshold(len(people))
    yield from _header("Rating", "Players", "Mean z", "Deviation", "z of 2 or more", "Flagged")
    for band, players in _by_band(people).items():
        scores = [measure(player, baseline).z for player in players]
        high, flagged = (sum(z >= least for z in scores) for least in (2, threshold))
        yield _row(
            band, len(scores), f"{fmean(scores):+.2f}", f"{pstdev(scores):.2f}", high, flagged
        )


def partial_help(people: Sequence[Performance], baseline: Baseline) -> Iterator[str]:
    """Let each person in turn play the engine's move at random, in the positions they had."""
    threshold, chance = flag_threshold(len(people)), random.Random(0)
    yield from _header("Engine's move taken", "Mean z", "Flagged")
    for name, share in SHARES.items():
        scores = [
            measure(helped(player, share, chance), baseline).z
            for player in people
            for _ in range(DRAWS)
        ]
        yield _row(name, f"{fmean(scores):+.1f}", f"{fmean(z >= threshold for z in scores):.0%}")


def planted_engines(
    sides: Sequence[Sequence[CountedMove]], baseline: Baseline, field_size: int
) -> Iterator[str]:
    """Enter each run of nine sides of engine games as a player, at each of several ratings."""
    threshold = flag_threshold(field_size + 1)
    runs = [sides[start : start + ROUNDS] for start in range(0, len(sides) - ROUNDS + 1, ROUNDS)]
    yield from _header("Engine entered as", "Mean z", "Lowest z", "Flagged")
    for rating in PLANTED_RATINGS if runs else ():
        scores = [measure(Performance(rating, run), baseline).z for run in runs]
        flagged = f"{sum(z >= threshold for z in scores)} of {len(scores)}"
        yield _row(rating, f"{fmean(scores):+.1f}", f"{min(scores):+.1f}", flagged)


def helped(player: Performance, share: float, chance: random.Random) -> Performance:
    def played(move: CountedMove) -> CountedMove:
        return replace(move, matched=True, loss=0.0) if chance.random() < share else move

    return replace(player, games=[list(map(played, game)) for game in player.games])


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
