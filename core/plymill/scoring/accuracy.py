"""Accuracy as players know it from Chess.com's Game Review, by constants fitted to that."""

import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from pydantic import BaseModel, ConfigDict

from plymill.model.evaluation import Mate, Score
from plymill.scoring.chances import advantage, capped_centipawns, sign
from plymill.scoring.turn import Turn

PERFECT = 100.0
CENTIPAWN_CAP = 2000
# Between these leads a game turns from holdable to won, and Chess.com counts a centipawn for more.
TURNING_CENTIPAWNS = (100, 200)
# A mate counts as this many centipawns over the cap, less a step for each move that it takes.
MATE_BONUS = 1000
MATE_STEP = 50
# Of a blend. A phase has few moves, and one bad move should say more of it.
GAME_HARMONIC_SHARE = 0.9
PHASE_HARMONIC_SHARE = 1.0

FIT_FILE = files("plymill.scoring") / "accuracy.json"


class Constants(BaseModel):
    model_config = ConfigDict(frozen=True)

    logit_per_centipawn: float
    #: What each centipawn within `TURNING_CENTIPAWNS` adds to the lead, besides itself.
    stretch: float
    #: Per point of winning chance lost.
    decay: float
    #: Added to each move's accuracy for the harmonic mean, which one move near 0 would else rule.
    cushion: float

    def of_move(self, turn: Turn) -> float:
        if turn.is_blameless:
            return PERFECT
        drop = sign(turn.mover) * (self._chance(turn.before) - self._chance(turn.after))
        return PERFECT * math.exp(-self.decay * max(0.0, drop))

    def of_game(self, moves: Sequence[float]) -> float | None:
        return _blend(moves, GAME_HARMONIC_SHARE, self.cushion)

    def of_phase(self, moves: Sequence[float]) -> float | None:
        return _blend(moves, PHASE_HARMONIC_SHARE, self.cushion)

    def _chance(self, score: Score) -> float:
        lead = capped_centipawns(score, CENTIPAWN_CAP)
        if isinstance(score, Mate):
            lead += sign(score.winner) * max(0, MATE_BONUS - MATE_STEP * score.moves)
        low, high = TURNING_CENTIPAWNS
        turned = math.copysign(max(low, min(high, abs(lead))) - low, lead)
        return 50 + 50 * advantage(lead + self.stretch * turned, self.logit_per_centipawn)


class Fit(BaseModel):
    """What `ops/calibration/accuracy.py` writes."""

    version: int
    engine: str
    network: str | None
    preset: str
    plan: int
    games: int
    constants: Constants


@cache
def fitted() -> Constants:
    return Fit.model_validate_json(FIT_FILE.read_bytes()).constants


def _blend(moves: Sequence[float], harmonic_share: float, cushion: float) -> float | None:
    """Return a mean between the arithmetic and the harmonic.

    >>> [round(_blend([100, 100, 100, 100, 20], share, 0), 1) for share in (0, 1)]
    [84.0, 55.6]
    """
    if not moves:
        return None
    arithmetic = math.fsum(moves) / len(moves)
    harmonic = len(moves) / math.fsum(1 / (each + cushion) for each in moves) - cushion
    return arithmetic + harmonic_share * (harmonic - arithmetic)
