"""The constants that `ops/calibration/rating/` fits, and the arithmetic that they go into."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from statistics import NormalDist, fmean

from pydantic import BaseModel

from plymill.model.evaluation import Analysis
from plymill.model.record import RatingEstimate
from plymill.scoring.rating.traits import opponents_share

#: The share of true ratings that an interval is meant to hold.
COVERAGE = 0.8
LOWEST, HIGHEST = 400, 3200
# An estimate is rounded to this, which also keeps a float's last bits out of the record.
PRECISION = 10
# Evaluations that state no depth are taken to be as deep as Lichess's, which are about this.
UNSTATED_DEPTH = 22
# Before any game, a player is taken to be within about this of the usual rating. It is wide
# enough to tame a game or two, and to count for little against ten.
PRIOR_SPREAD = 600


class Search(BaseModel):
    """One kind of evaluations in the fit."""

    engine: str | None
    preset: str | None
    depth: float
    games: int
    #: What to add to each formula's result, so that the same games give the same ratings.
    game_offset: float
    pool_offset: float


class Reconciling(BaseModel):
    """What to add besides for the presets whose neighbouring searches correct each other."""

    presets: list[str]
    game_offset: float
    pool_offset: float


class Formula(BaseModel):
    intercept: float
    weights: dict[str, float]

    def of(self, levels: Mapping[str, float]) -> float:
        terms = (weight * levels[name] for name, weight in self.weights.items())
        return self.intercept + math.fsum(terms)


class GameFit(Formula):
    """Gives the likeliest rating, from a side's traits blended with the opponent's."""

    half_width: float

    def blend(self, own: Mapping[str, float], opponent: Mapping[str, float]) -> float:
        return self.of(
            {
                name: mine + opponents_share(name) * (opponent[name] - mine)
                for name, mine in own.items()
            }
        )


class PoolFit(Formula):
    """Gives a mark that is wild for one game, but right on average for a player of any rating."""

    usual_rating: float
    #: The standard deviation of one player's marks from game to game.
    noise: float
    #: That of players' average marks about their ratings.
    style: float

    def estimate(self, mean_mark: float, games: int) -> RatingEstimate:
        noise = self.noise**2 / games
        trust = PRIOR_SPREAD**2 / (PRIOR_SPREAD**2 + noise)
        error = NormalDist(0, math.sqrt(self.style**2 + trust * noise))
        value = self.usual_rating + trust * (mean_mark - self.usual_rating)
        return interval(value, error.inv_cdf((1 + COVERAGE) / 2))


class Constants(BaseModel):
    version: int
    games: int
    #: From the shallowest to the deepest.
    searches: list[Search]
    reconciling: Reconciling | None = None
    typical: dict[str, float]
    game: GameFit
    pool: PoolFit

    def offsets(self, analysis: Analysis) -> tuple[float, float]:
        """Return the game's and the pool's offset: the preset's own, or else by depth."""
        preset = analysis.engine.preset if analysis.engine else None
        own = [search for search in self.searches if preset and search.preset == preset]
        shallower, deeper, share = _between(own or self.searches, depth_of(analysis))
        game = (1 - share) * shallower.game_offset + share * deeper.game_offset
        pool = (1 - share) * shallower.pool_offset + share * deeper.pool_offset
        if not own and (extra := self.reconciling) and preset in extra.presets:
            return game + extra.game_offset, pool + extra.pool_offset
        return game, pool


def _between(searches: Sequence[Search], depth: float) -> tuple[Search, Search, float]:
    for shallower, deeper in pairwise(searches):
        if shallower.depth <= depth < deeper.depth:
            return shallower, deeper, (depth - shallower.depth) / (deeper.depth - shallower.depth)
    nearest = searches[0] if depth < searches[0].depth else searches[-1]
    return nearest, nearest, 0


def depth_of(analysis: Analysis) -> float:
    # A mate is often reported at a depth of hundreds.
    depths = [min(each.depth, UNSTATED_DEPTH) for each in analysis.positions if each.depth]
    return fmean(depths) if depths else UNSTATED_DEPTH


def interval(value: float, half_width: float) -> RatingEstimate:
    value = _on_scale(value)
    return RatingEstimate(
        value=value, low=_on_scale(value - half_width), high=_on_scale(value + half_width)
    )


def _on_scale(rating: float) -> int:
    return max(LOWEST, min(HIGHEST, PRECISION * round(rating / PRECISION)))


@cache
def constants() -> Constants:
    file = files("plymill.scoring.rating") / "constants.json"
    return Constants.model_validate_json(file.read_bytes())
