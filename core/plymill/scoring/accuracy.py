"""Accuracy as players know it from Chess.com's Game Review, by constants fitted to that."""

import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from pydantic import BaseModel, ConfigDict

from plymill.evaluation import Mate, Score
from plymill.scoring.chances import sign
from plymill.scoring.turn import Turn

PERFECT = 100.0
# A mate counts as this many centipawns over the cap, less a step for each move that it takes.
MATE_BONUS = 1000
MATE_STEP = 50
# A phase has few moves, so that one bad move says more of it. This share of the way from the
# game's blend to the harmonic mean; Chess.com publishes no phase figures to fit it to.
PHASE_LEANING = 0.5

FIT_FILE = files("plymill.scoring") / "accuracy.json"


class Constants(BaseModel):
    model_config = ConfigDict(frozen=True)

    logit_per_centipawn: float
    centipawn_cap: float
    #: The accuracy of the worst of moves.
    floor: float
    #: Per point of winning chance lost.
    decay: float
    harmonic_share: float

    def of_move(self, turn: Turn) -> float:
        if turn.is_blameless:
            return PERFECT
        drop = sign(turn.mover) * (self._chance(turn.before) - self._chance(turn.after))
        return self.floor + (PERFECT - self.floor) * math.exp(-self.decay * max(0.0, drop))

    def of_game(self, moves: Sequence[float]) -> float | None:
        return _blend(moves, self.harmonic_share)

    def of_phase(self, moves: Sequence[float]) -> float | None:
        return _blend(moves, self.harmonic_share + PHASE_LEANING * (1 - self.harmonic_share))

    def _chance(self, score: Score) -> float:
        cap = self.centipawn_cap
        if isinstance(score, Mate):
            lead = sign(score.winner) * (cap + max(0, MATE_BONUS - MATE_STEP * score.moves))
        else:
            lead = max(-cap, min(cap, score.cp))
        return 50 + 50 * math.tanh(self.logit_per_centipawn * lead / 2)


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


def _blend(moves: Sequence[float], harmonic_share: float) -> float | None:
    """Return a mean between the arithmetic and the harmonic.

    >>> [round(_blend([100, 100, 100, 100, 20], share), 1) for share in (0, 1)]
    [84.0, 55.6]
    """
    if not moves:
        return None
    arithmetic = math.fsum(moves) / len(moves)
    harmonic = len(moves) / math.fsum(1 / each for each in moves)
    return arithmetic + harmonic_share * (harmonic - arithmetic)
