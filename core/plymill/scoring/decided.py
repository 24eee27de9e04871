"""Moves that are errors even where the game is so decided that they cost few chances."""

from collections.abc import Sequence

import chess

from plymill.model.evaluation import Mate
from plymill.model.record import Label
from plymill.scoring.chances import lead_of
from plymill.scoring.lichess import mate_error
from plymill.scoring.material import WORTH, at_stake, balance, may_promote
from plymill.scoring.sacrifice import balances_along, sacrificed
from plymill.scoring.turn import Turn

QUICK_MATE = 3
# Material counts as dropped if it is gone within this many plies of the move.
DROP_PLIES = 5
# In centipawns. A sacrifice that costs less is sound, unless the game is lost by the second.
UNSOUND_FALL = 100
LOST = -300
_BEYOND_ANY_SCORE = 100_000


def quick_mate_error(turn: Turn) -> Label | None:
    """Return the error in a move that allows a quick mate which another move avoids."""
    before, after = turn.before, turn.after
    if turn.is_blameless or not (isinstance(after, Mate) and after.winner != turn.mover):
        return None
    if after.moves > QUICK_MATE:
        return None
    # Where mate is forced in any case, a move or two sooner is nothing to learn from.
    if isinstance(before, Mate) and before.winner != turn.mover:
        return "inaccuracy" if before.moves - after.moves >= QUICK_MATE else None
    return mate_error(-turn.lead)


def drops_rook(turn: Turn) -> bool:
    """Say whether the move gives away a rook or more for nothing, which another move keeps."""
    before = lead_of(turn.mover, turn.before, _BEYOND_ANY_SCORE)
    after = lead_of(turn.mover, turn.after, _BEYOND_ANY_SCORE)
    # Material is nothing to a player who mates, or who is mated whatever they play.
    if turn.is_blameless or after == _BEYOND_ANY_SCORE or before == -_BEYOND_ANY_SCORE:
        return False
    is_costly = before - after >= UNSOUND_FALL
    if not is_costly and (after > LOST or after > before):
        return False
    # A pawn in return changes nothing, unless the winning side means to take the last one so.
    simplifies = after > 0 and turn.board.is_capture(turn.move)
    least = WORTH[chess.ROOK] - (0 if simplifies else WORTH[chess.PAWN])
    if is_costly:
        return _hangs(turn, least) or _loses_along_lines(turn, least)
    return _hangs(turn, least) and _loses_along_lines(turn, least)


def _hangs(turn: Turn, least: int) -> bool:
    after, mover = turn.next_board, turn.mover
    # Without a promotion, only the capture of a rook or a queen can win so much.
    heavy = (after.rooks | after.queens) & after.occupied_co[mover]
    is_possible = may_promote(after) or any(
        at_stake(after, square, mover) for square in chess.scan_forward(heavy)
    )
    return is_possible and sacrificed(turn.board, turn.move, None) >= least


def _loses_along_lines(turn: Turn, least: int) -> bool:
    """Say whether the engine's reply soon wins *least* more than its own line ever loses."""
    theirs = _standings(turn.next_board, turn.next_found.line[: DROP_PLIES + 1])
    if not theirs or balance(turn.board, turn.mover) + theirs[-1] < least:
        return False
    kept = _standings(turn.board, turn.found.line)
    return bool(kept) and min(kept) + theirs[-1] >= least


def _standings(board: chess.Board, line: Sequence[str]) -> list[int]:
    return [standing for _, standing in balances_along(board, line)]
