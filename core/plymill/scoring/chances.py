"""From scores to winning chances: on Lichess's curve, or on one for a player's rating."""

import math
from functools import cache
from importlib.resources import files

import chess
from pydantic import BaseModel

from plymill.model.evaluation import Mate, Score

# Lichess's fit of results to evaluations (lila#11148).
LOGIT_PER_CENTIPAWN = 0.00368208
# Lichess counts any bigger lead, and any mate, as this.
CENTIPAWN_CAP = 1000

#: Stands in for a missing rating. It is the middle of Lichess's scale.
DEFAULT_RATING = 1500
#: The curve is held level beyond these, where no games bear it out.
LOWEST_RATING = 400
HIGHEST_RATING = 3200
RATING_STEP = 1000
# The curve is fitted to Lichess's ratings. Chess.com's and FIDE's are level with those here, and
# fall behind by about this share of the way down.
SCALES_MEET_AT = 2400
SCALES_PART_BY = 0.3
CURVE_FILE = files("plymill.scoring") / "expectation.json"


def sign(player: chess.Color) -> int:
    """Return the factor that turns White's view into *player*'s."""
    return 1 if player == chess.WHITE else -1


def capped_centipawns(score: Score, cap: int = CENTIPAWN_CAP) -> int:
    if isinstance(score, Mate):
        return sign(score.winner) * cap
    cp = score.cp
    return cap if cp > cap else -cap if cp < -cap else cp


def lead_of(player: chess.Color, score: Score, cap: int = CENTIPAWN_CAP) -> int:
    """Return the capped centipawns by which *player* is ahead."""
    whites = capped_centipawns(score, cap)
    return whites if player else -whites


def advantage(centipawns: float, slope: float = LOGIT_PER_CENTIPAWN) -> float:
    """Return the lead that *centipawns* give, from -1 (lost) to 1 (won)."""
    # Equal to 2 / (1 + e^(-x)) - 1, but no score can overflow it.
    return math.tanh(slope * centipawns / 2)


def win_percent(score: Score, slope: float = LOGIT_PER_CENTIPAWN) -> float:
    """Return White's winning chance, from 0 to 100.

    >>> from plymill.model.evaluation import Centipawns
    >>> round(win_percent(Centipawns(100)), 1)
    59.1
    """
    return 50 + 50 * advantage(capped_centipawns(score), slope)


def chance_of(player: chess.Color, score: Score) -> float:
    return 50 + 50 * advantage(lead_of(player, score))


def win_percent_lost(
    before: Score, after: Score, mover: chess.Color, slope: float = LOGIT_PER_CENTIPAWN
) -> float:
    """Return the points of winning chance that a move cost. A gain is below zero."""
    return sign(mover) * (win_percent(before, slope) - win_percent(after, slope))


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


def as_on_lichess(rating: int) -> int:
    """Return roughly what a rating from elsewhere is on Lichess.

    >>> as_on_lichess(1000), as_on_lichess(2500)
    (1420, 2500)
    """
    return rating + round(SCALES_PART_BY * max(0, SCALES_MEET_AT - rating))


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
