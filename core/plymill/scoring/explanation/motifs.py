"""The tactical motifs of a line."""

from collections.abc import Sequence

import chess

from plymill.model.record import Motif


def motifs_of(
    board: chess.Board, solution: Sequence[str], earlier: chess.Board | None = None
) -> tuple[Motif, ...]:
    """Return the motifs of *solution*, which starts and ends with a move of the side to move.

    *earlier* is the position before the opponent's last move, which tells a recapture from a gain.
    """
    return ("promotion",) if any(len(uci) == 5 for uci in solution[::2]) else ()
