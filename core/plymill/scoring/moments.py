"""Key moments: the moves that decided a game."""

from collections.abc import Callable, Sequence

import chess

from plymill.model.evaluation import Score
from plymill.scoring.labels import Bands
from plymill.scoring.model import Judgement
from plymill.scoring.turn import Turn

MOST_MOMENTS = 3
# Inaccuracies only fill the list up to this.
FEWEST_MOMENTS = 2
# Of the mover's winning chance: below the first a game is lost, and above the second it is won.
OUTCOME_BORDERS = (30.0, 70.0)
# In points of loss, what it adds to a move's weight that it changes the likely result.
TURNING_WEIGHT = 15.0


def key_moments(
    judged: Sequence[tuple[Turn, Judgement]], bands: Bands, chance: Callable[[Score], float]
) -> tuple[int, ...]:
    """Return the deciding plies, in the order of the game. *chance* is White's."""

    def chances(turn: Turn) -> tuple[float, float]:
        before, after = chance(turn.before), chance(turn.after)
        return (before, after) if turn.mover == chess.WHITE else (100 - before, 100 - after)

    def weight(turn: Turn, loss: float) -> tuple[float, int]:
        before, after = chances(turn)
        is_turning = any(after < border <= before for border in OUTCOME_BORDERS)
        return loss + TURNING_WEIGHT * is_turning, turn.ply

    errors = [
        (turn, move.loss or 0.0, move.label == "miss")
        for turn, move in judged
        if move.label == "miss" or (move.label != "book" and (move.loss or 0) >= bands.inaccuracy)
    ]
    errors.sort(key=lambda error: weight(*error[:2]), reverse=True)
    chosen = [
        turn
        for rank, (turn, loss, is_miss) in enumerate(errors[:MOST_MOMENTS])
        if rank < FEWEST_MOMENTS or is_miss or loss >= bands.mistake
    ]
    return tuple(sorted(turn.ply for turn in chosen))
