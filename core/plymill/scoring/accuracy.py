"""Accuracy as players know it from Chess.com's Game Review, by constants fitted to that."""

import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from pydantic import BaseModel, ConfigDict

from plymill.model.evaluation import Mate, Score
from plymill.scoring.chances import capped_centipawns, sign
from plymill.scoring.turn import Turn

PERFECT = 100.0
# The leads at which a centipawn's weight changes. From 100 to 200 a game turns from holdable to
# won. Beyond the last, engines disagree by pawns, and only a mate counts for more.
TURNING, WON, DECIDED, CENTIPAWN_CAP = 100, 200, 700, 1000
# A mate in this many moves or more is worth the cap.
LONG_MATE = 20
# In a side's moves. Lengths beyond these bounds count as the bounds.
SHORT_GAME, USUAL_GAME, LONG_GAME = 15, 30, 80
# Of a blend. A phase has few moves, and one bad move should say more of it.
GAME_HARMONIC_SHARE = 0.9
PHASE_HARMONIC_SHARE = 1.0

FIT_FILE = files("plymill.scoring") / "accuracy.json"


class Constants(BaseModel):
    model_config = ConfigDict(frozen=True)

    #: What a centipawn of the lead weighs from each of these leads on. The first hundred weigh 1.
    turning_weight: float
    won_weight: float
    decided_weight: float
    #: What a mate gains by being a move nearer.
    mate_step: float
    #: Per weighted centipawn lost.
    decay: float
    #: Added to each move's accuracy for the harmonic mean, which one move near 0 would else rule.
    cushion: float
    #: What a game falls short by grows with this power of its length.
    length_power: float

    def of_move(self, turn: Turn) -> float:
        if turn.is_blameless:
            return PERFECT
        drop = sign(turn.mover) * (self._weighted(turn.before) - self._weighted(turn.after))
        return PERFECT * math.exp(-self.decay * max(0.0, drop))

    def of_game(self, moves: Sequence[float]) -> float | None:
        """*moves* are the accuracies of those that were not forced."""
        blend = _blend(moves, GAME_HARMONIC_SHARE, self.cushion)
        if blend is None:
            return None
        length = max(SHORT_GAME, min(LONG_GAME, len(moves))) / USUAL_GAME
        return max(0.0, PERFECT - (PERFECT - blend) * math.pow(length, self.length_power))

    def of_phase(self, moves: Sequence[float]) -> float | None:
        return _blend(moves, PHASE_HARMONIC_SHARE, self.cushion)

    def _weighted(self, score: Score) -> float:
        lead = capped_centipawns(score, CENTIPAWN_CAP)
        size = abs(lead)
        weighted = (
            min(size, TURNING)
            + self.turning_weight * max(0, min(size, WON) - TURNING)
            + self.won_weight * max(0, min(size, DECIDED) - WON)
            + self.decided_weight * max(0, size - DECIDED)
        )
        if isinstance(score, Mate):
            weighted += self.mate_step * max(0, LONG_MATE - score.moves)
        return math.copysign(weighted, lead)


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
