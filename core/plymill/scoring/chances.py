"""From scores to winning chances, on Lichess's curve."""

import math

import chess

from plymill.model.evaluation import Mate, Score

# Lichess's fit of results to evaluations (lila#11148).
LOGIT_PER_CENTIPAWN = 0.00368208
# Lichess counts any bigger lead, and any mate, as this.
CENTIPAWN_CAP = 1000


def sign(player: chess.Color) -> int:
    """Return the factor that turns White's view into *player*'s."""
    return 1 if player == chess.WHITE else -1


def capped_centipawns(score: Score, cap: int = CENTIPAWN_CAP) -> int:
    if isinstance(score, Mate):
        return sign(score.winner) * cap
    return max(-cap, min(cap, score.cp))


def lead_of(player: chess.Color, score: Score, cap: int = CENTIPAWN_CAP) -> int:
    """Return the capped centipawns by which *player* is ahead."""
    return sign(player) * capped_centipawns(score, cap)


def advantage(centipawns: float, slope: float = LOGIT_PER_CENTIPAWN) -> float:
    """Return the lead that *centipawns* give, from -1 (lost) to 1 (won)."""
    # Equal to 2 / (1 + e^(-x)) - 1, but no score can overflow it.
    return math.tanh(slope * centipawns / 2)


def win_percent(score: Score, slope: float = LOGIT_PER_CENTIPAWN) -> float:
    """Return White's winning chance, from 0 to 100.

    >>> from plymill.evaluation import Centipawns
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
