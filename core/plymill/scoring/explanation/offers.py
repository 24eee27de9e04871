"""Why a piece that is offered cannot be taken, where no search has gone that way."""

import chess

from plymill.model.boards import after_legal_move, after_move, has_moves
from plymill.scoring.explanation.threats import checks
from plymill.scoring.material import taken, won_on_square, worth_at

# A check with more answers than this is not followed up.
MOST_ANSWERS = 3

Moves = tuple[chess.Move, ...]


def refutation(board: chess.Board, square: chess.Square) -> tuple[Moves, int | None] | None:
    """Return a capture on *square* and its punishment, with the moves to mate if it is one.

    Every way of taking must fail, to a mate in two or to a capture that wins more back.
    """
    captures = board.generate_legal_captures(to_mask=1 << square)
    found = []
    for capture in sorted(captures, key=lambda each: worth_at(board, each.from_square)):
        after = after_move(board, capture)
        mate = _mate(after)
        line = mate or _winning_back(after, worth_at(board, square))
        if not line:
            return None
        found.append(((capture, *line), (len(mate) + 1) // 2 or None))
    return next((each for each in found if not each[1]), found[0]) if found else None


def _checks(board: chess.Board) -> list[tuple[chess.Move, chess.Board]]:
    played = ((move, after_legal_move(board, move)) for move in checks(board, board.turn))
    return [(move, after) for move, after in played if after]


def _mate_in_one(board: chess.Board) -> Moves:
    return next(((move,) for move, after in _checks(board) if not has_moves(after, 1)), ())


def _mate(board: chess.Board) -> Moves:
    if mate := _mate_in_one(board):
        return mate
    for check, after in _checks(board):
        if not has_moves(after, MOST_ANSWERS + 1):
            lines = [(each, *_mate_in_one(after_move(after, each))) for each in after.legal_moves]
            if all(len(each) > 1 for each in lines):
                return (check, *lines[0])
    return ()


def _winning_back(board: chess.Board, given: int) -> Moves:
    """Return a capture that wins more than *given* whatever is taken in return, and the return."""
    for move in board.generate_legal_captures():
        spare = taken(board, board.turn, move.to_square) - given
        if spare <= 0:
            continue
        after = after_move(board, move)
        returns = {each: won_on_square(after, each) for each in after.generate_legal_captures()}
        best = max(returns, key=returns.__getitem__, default=None)
        if best is None or returns[best] <= 0:
            return (move,) if not _mate_in_one(after) else ()
        if taken(after, after.turn, best.to_square) < spare:
            return move, best
    return ()
