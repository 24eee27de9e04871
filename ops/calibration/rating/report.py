"""The tables of a fit's errors, on games that it has not seen."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ops.calibration.bands import Floats, Mask, bands
from ops.calibration.rating.errors import ERROR_HEADS, errors
from ops.calibration.rating.fit import Calibration
from ops.calibration.rating.samples import Rows
from ops.script import show
from plymill.model.choices import RatingScale
from plymill.scoring.rating.estimate import Pool, from_one_game

# Pools are reported in groups that start at these numbers of games.
POOL_SIZES = (1, 2, 4, 10)
SEVERAL_GAMES = 4
# A search or a source with fewer sides than this gets no row.
LEAST_SIDES = 60


def show_errors(rows: Rows, found: Calibration, scale: RatingScale) -> None:
    _show_games(rows, found, scale)
    _show_pools(rows, found, scale)


def _show_games(rows: Rows, found: Calibration, scale: RatingScale) -> None:
    own = rows.evaluated(scale)
    marks = [found.mark(int(row), scale) for row in np.flatnonzero(own)]
    estimates = [
        from_one_game(side, found.constants) for mark in marks for side in (mark, mark.reversed())
    ]
    ratings, once = rows.ratings[own].ravel(), rows.once(own)[own].repeat(2)
    values = np.array([each.value for each in estimates])

    def groups() -> Iterator[tuple[str, Mask]]:
        for number, kind in enumerate(rows.kinds):
            yield str(kind), rows.search[own].repeat(2) == number
        for source in np.unique(rows.source[own]):
            yield f"Source {source}", once & (rows.source[own].repeat(2) == source)

    def share(among: Mask) -> str:
        guess = abs(ratings[among] - ratings[among].mean()).mean()
        return f"{abs(values - ratings)[among].mean() / guess:.3f}"

    show(
        f"{scale.label}: one game of an unseen source, against guessing the mean of the same games",
        ("Games", "Sides", *ERROR_HEADS, "Share"),
        (
            (name, *errors(estimates, ratings, among), share(among))
            for name, among in (*groups(), ("All", once))
            if among.sum() >= LEAST_SIDES
        ),
    )
    for title, key in (("Rating", ratings), ("Estimate", values)):
        show(
            f"{scale.label}: one game",
            (title, "Sides", *ERROR_HEADS),
            (
                (name, *errors(estimates, ratings, band & once))
                for name, band in bands(key)
                if (band & once).any()
            ),
        )


def _show_pools(rows: Rows, found: Calibration, scale: RatingScale) -> None:
    pools: defaultdict[int, Pool] = defaultdict(Pool)
    tagged = defaultdict(list)
    for row in np.flatnonzero(rows.once(rows.evaluated(scale))):
        mark = found.mark(int(row), scale)
        sides = rows.players[row], rows.ratings[row], (mark, mark.reversed())
        for player, rating, own in zip(*sides, strict=True):
            pools[player].add(own)
            tagged[player].append(rating)
    estimates = [each for pool in pools.values() if (each := pool.estimate(found.constants))]
    games = np.array([pool.games for pool in pools.values()])
    ratings: Floats = np.array([np.mean(each) for each in tagged.values()])
    show(
        f"{scale.label}: one player's games",
        ("Games", "Players", *ERROR_HEADS),
        ((name, *errors(estimates, ratings, band)) for name, band in bands(games, POOL_SIZES)),
    )
    show(
        f"{scale.label}: {SEVERAL_GAMES} games or more",
        ("Rating", "Players", *ERROR_HEADS),
        (
            (name, *errors(estimates, ratings, several))
            for name, band in bands(ratings)
            if (several := band & (games >= SEVERAL_GAMES)).any()
        ),
    )
