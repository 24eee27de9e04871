"""How surely players of a given rating turn a lead into points."""

import math
from functools import cache
from importlib.resources import files

from pydantic import BaseModel

#: Stands in for a missing rating. It is the middle of Lichess's scale.
DEFAULT_RATING = 1500
#: The curve is held level beyond these, where no games bear it out.
LOWEST_RATING = 400
HIGHEST_RATING = 3200
RATING_STEP = 1000

CURVE_FILE = files("plymill.scoring") / "expectation.json"


class Curve(BaseModel):
    """The constants that `ops/calibration/expected_points.py` fits."""

    version: int
    evaluations: list[str]
    games: int
    positions: int
    #: At `DEFAULT_RATING`.
    logit_per_centipawn: float
    #: What each `RATING_STEP` points multiply it by.
    growth: float


def logit_per_centipawn(rating: int) -> float:
    """Return the k for which a lead of x centipawns is worth 1 / (1 + e^(-kx)) points.

    >>> logit_per_centipawn(1000) < logit_per_centipawn(2000)
    True
    """
    curve = _curve()
    above_default = max(LOWEST_RATING, min(HIGHEST_RATING, rating)) - DEFAULT_RATING
    return curve.logit_per_centipawn * math.pow(curve.growth, above_default / RATING_STEP)


@cache
def _curve() -> Curve:
    return Curve.model_validate_json(CURVE_FILE.read_bytes())
