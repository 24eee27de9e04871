"""From rated sides to the constants of the rating estimate, by ridge regression."""

import math
from dataclasses import dataclass

import numpy as np

from ops.calibration.bands import Floats, Mask
from ops.calibration.rating.sides import Numbers, Sides
from plymill.model.errors import InputError
from plymill.scoring.rating.constants import COVERAGE, Constants, GameFit, PoolFit, Search
from plymill.scoring.rating.traits import UNPOOLED_TRAITS, opponents_share

VERSION = 1
# On traits of unit variance, so it weighs like this many sides.
RIDGE = 100
# A player's say in the spread of styles stops growing at this many games.
STYLE_GAMES = 8
GAME_FOLDS = 10


@dataclass(frozen=True, slots=True)
class Regression:
    sides: Sides
    columns: Floats

    def fit(self, among: Mask) -> tuple[float, Floats]:
        """Return the intercept and the weights."""
        columns, rating = self.columns[among], self.sides.rating[among]
        weight = self.sides.weight[among]
        centre, usual = np.average(columns, 0, weight), np.average(rating, 0, weight)
        spread = columns.std(axis=0)
        spread[np.isclose(spread, 0)] = 1
        scaled = (columns - centre) / spread
        gram = (scaled.T * weight) @ scaled + RIDGE * np.eye(len(centre))
        weights = np.linalg.solve(gram, scaled.T @ (weight * (rating - usual))) / spread
        return float(usual - centre @ weights), weights

    def unseen(self, folds: Numbers) -> Floats:
        """Return what each row gets from a fit on the other folds."""
        found = np.zeros(len(folds))
        for fold in np.unique(folds):
            intercept, weights = self.fit(folds != fold)
            found[folds == fold] = intercept + self.columns[folds == fold] @ weights
        return found


@dataclass(frozen=True, slots=True)
class Calibration:
    constants: Constants
    #: Each row's one-game estimate, from a fit without its source, and from one without its game.
    by_source: Floats
    by_game: Floats
    #: Each row's mark for a pool, from a fit without its source.
    marks: Floats


def calibrated(sides: Sides) -> Calibration:
    names, everything = np.array(list(sides.typical)), np.ones(len(sides.rating), dtype=bool)
    opponents = sides.levels[np.arange(len(sides.rating)) ^ 1]
    shares = np.array([opponents_share(name) for name in names])
    game = Regression(sides, sides.levels + shares * (opponents - sides.levels))
    by_source = game.unseen(sides.source)
    game_intercept, game_weights = game.fit(everything)

    pooled = np.array([name not in UNPOOLED_TRAITS for name in names])
    pool = Regression(sides, sides.levels[:, pooled])
    shrunk = pool.unseen(sides.source)
    # A regression draws all ratings towards the middle. Dividing by its slope undoes that.
    slope, base = np.polyfit(sides.rating, shrunk, 1, w=np.sqrt(sides.weight))
    marks = (shrunk - base) / slope
    pool_intercept, pool_weights = pool.fit(everything)
    noise, style = _noise_and_style(sides, marks - sides.rating)

    searches = [
        Search(
            engine=kind.engine,
            preset=kind.preset,
            depth=round(sides.depths[each], 2),
            games=int((sides.search == each).sum()) // 2,
            game_offset=round(-sides.shifts[each] @ game_weights),
            pool_offset=round(-sides.shifts[each, pooled] @ pool_weights / slope),
        )
        for each, kind in enumerate(sides.kinds)
    ]
    constants = Constants(
        version=VERSION,
        games=len(np.unique(sides.game)),
        searches=sorted(searches, key=lambda search: search.depth),
        typical=sides.typical,
        game=GameFit(
            intercept=round(game_intercept, 2),
            weights=dict(zip(names, game_weights.round(2), strict=True)),
            half_width=round(np.quantile(abs(by_source - sides.rating), COVERAGE)),
        ),
        pool=PoolFit(
            intercept=round((pool_intercept - base) / slope, 2),
            weights=dict(zip(names[pooled], (pool_weights / slope).round(2), strict=True)),
            usual_rating=round(float(np.average(sides.rating, 0, sides.weight))),
            noise=round(noise),
            style=round(style),
        ),
    )
    return Calibration(constants, by_source, game.unseen(sides.game % GAME_FOLDS), marks)


def rows_by_player(sides: Sides) -> list[Numbers]:
    """Return each player's rows under the first search, so that no game counts twice."""
    rows = np.flatnonzero(sides.search == 0)
    return [rows[sides.player[rows] == each] for each in np.unique(sides.player[rows])]


def _noise_and_style(sides: Sides, errors: Floats) -> tuple[float, float]:
    """Split the errors into what changes between a player's games, and what stays."""
    players = [errors[rows] for rows in rows_by_player(sides) if len(rows) > 1]
    if not players:
        raise InputError("The fit needs players with more than one game.")
    games = np.array([len(each) for each in players])
    variances = np.array([each.var(ddof=1) for each in players])
    lasting = np.array([each.mean() for each in players]) ** 2 - variances / games
    style = np.average(lasting, 0, np.minimum(games, STYLE_GAMES) - 1)
    return math.sqrt(np.average(variances, 0, games - 1)), math.sqrt(max(0, float(style)))
