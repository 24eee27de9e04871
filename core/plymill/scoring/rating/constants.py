"""The constants that `ops/calibration/rating/` fits."""

import math
from bisect import bisect
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from importlib.resources import files
from statistics import fmean

from pydantic import BaseModel

from plymill.model.choices import PresetName, RatingScale
from plymill.model.evaluation import Analysis

# A mate is often reported at a depth of hundreds.
DEPTH_CAP = 22
# Neighbouring searches correct each other under these presets, which passes for better play.
RECONCILING = (PresetName.STANDARD, PresetName.DEEP, PresetName.SCREENING)


class Search(BaseModel):
    """One kind of evaluations, and the line that equates its marks to the fit's own."""

    #: These three are None for evaluations that came with the games.
    engine: str | None
    preset: str | None
    plan: int | None
    depth: float
    games: int
    offset: float
    slope: float

    def equated(self, mark: float) -> float:
        return self.offset + self.slope * mark


class Formula(BaseModel):
    intercept: float
    weights: dict[str, float]

    def of(self, features: Mapping[str, float]) -> float:
        weights = self.weights
        terms = (weights[name] * value for name, value in features.items() if name in weights)
        return self.intercept + math.fsum(terms)


class GapFit(Formula):
    """Gives White's rating less Black's, from White's traits less Black's, on any scale."""

    #: The standard deviation of its error in one game. It is right on average.
    noise: float


class Curve(BaseModel):
    """Ratings and the marks that go with them. It rises, and is straight in between."""

    ratings: list[float]
    marks: list[float]
    errors: list[float]

    def mark_at(self, rating: float) -> float:
        return _along(self.ratings, self.marks, rating)

    def rating_at(self, mark: float) -> float:
        return _along(self.marks, self.ratings, mark)

    def error_at(self, mark: float) -> float:
        return _along(self.marks, self.errors, max(self.marks[0], min(mark, self.marks[-1])))


class ScaleFit(BaseModel):
    games: int
    #: From the shallowest to the deepest.
    searches: list[Search]
    #: The mean mark at each rating. Its standard error is large where the fit had few players.
    curve: Curve
    #: The likeliest rating at each mark of one game. Its error is half of the 80% interval.
    one_game: Curve
    #: The mean of the fit's marks, and their standard deviation without the errors below.
    usual: float
    spread: float
    #: The standard deviation of one player's marks from game to game.
    noise: float
    #: That of players' mean marks about the curve.
    style: float
    #: That of the gaps between opponents.
    gap_spread: float
    #: Gives a game's mark, from the mean of both sides' features.
    level: Formula

    def equated(self, mark: float, analysis: Analysis) -> float:
        """Return *mark* as the fit's own search would have given it."""
        if search := self._measured(analysis):
            return search.equated(mark)
        plain, depth = self._plain, depth_of(analysis)
        if not plain[0].depth < depth < plain[-1].depth:
            return plain[0 if depth <= plain[0].depth else -1].equated(mark)
        return _along([each.depth for each in plain], [each.equated(mark) for each in plain], depth)

    def _measured(self, analysis: Analysis) -> Search | None:
        """Return the search that is most like that of *analysis*, if any has such a preset."""
        if not (engine := analysis.engine):
            return next((each for each in self.searches if each.preset is None), None)
        presets = RECONCILING if engine.preset in RECONCILING else (engine.preset,)
        return max(
            (each for each in self.searches if each.preset in presets),
            key=lambda each: (
                each.plan == engine.plan,
                each.preset == engine.preset,
                each.engine == engine.name,
                each.games,
            ),
            default=None,
        )

    @cached_property
    def _plain(self) -> list[Search]:
        plain = [each for each in self.searches if each.preset not in (None, *RECONCILING)]
        return plain or self.searches


class Constants(BaseModel):
    #: Each trait's mean for a move.
    typical: dict[str, float]
    gap: GapFit
    scales: dict[RatingScale, ScaleFit]


def _along(xs: Sequence[float], ys: Sequence[float], x: float) -> float:
    """Return the height at *x* of the line through these points, which goes on past its ends."""
    right = max(1, min(bisect(xs, x), len(xs) - 1))
    left = right - 1
    return ys[left] + (ys[right] - ys[left]) * (x - xs[left]) / (xs[right] - xs[left])


def depth_of(analysis: Analysis) -> float:
    depths = [min(each.depth, DEPTH_CAP) for each in analysis.positions if each.depth]
    return fmean(depths) if depths else DEPTH_CAP


@cache
def constants() -> Constants:
    file = files("plymill.scoring.rating") / "constants.json"
    return Constants.model_validate_json(file.read_bytes())
