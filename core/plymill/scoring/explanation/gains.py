"""Where a line wins material for good, which is where it has made its point.

Most lines win nothing, so they are counted without the cost of playing them on a board.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import chess

from plymill.scoring.explanation.steps import move_of
from plymill.scoring.material import WORTH

# In plies after a capture. What is given back within the first is part of the same exchange, and
# a gain that is gone within the second was only lent.
EXCHANGE_PLIES = 4
LOAN_PLIES = 8
# In pawns. A line that goes on to win this much more has not yet made its point.
FURTHER_GAIN = 2
# The most plies that may pass before that further gain: after a pawn, and after more.
PLIES_TO_MORE = (8, 4)
# The latest ply of a line at which a pawn, and more than a pawn, is won by force of its first move.
LATEST_GAIN = (6, 10)


@dataclass(frozen=True, slots=True)
class Gain:
    #: The index of the winner's last capture or promotion.
    last: int
    #: How many plies the exchange takes, with the loser's captures.
    plies: int
    #: In pawns.
    worth: int


def balances(board: chess.BaseBoard, line: Sequence[str], start: int = 0) -> list[int]:
    """Return what the first mover has gained after each ply of *line*, counting from *start*."""
    moved: dict[chess.Square, chess.PieceType | None] = {}
    found, balance, sign = [], start, 1
    for uci in line:
        move = move_of(uci)
        origin, target = move.from_square, move.to_square
        piece = moved[origin] if origin in moved else board.piece_type_at(origin)
        victim = moved[target] if target in moved else board.piece_type_at(target)
        if piece == chess.KING and _castles(board, origin, target, moved):
            victim = None
        else:
            if piece == chess.PAWN and not victim and (origin - target) % 8:
                victim, moved[origin & 56 | target & 7] = chess.PAWN, None
            moved[origin], moved[target] = None, move.promotion or piece
        if victim:
            balance += sign * WORTH[victim]
        if move.promotion:
            balance += sign * (WORTH[move.promotion] - WORTH[chess.PAWN])
        found.append(balance)
        sign = -sign
    return found


def _castles(
    board: chess.BaseBoard,
    king: chess.Square,
    target: chess.Square,
    moved: dict[chess.Square, chess.PieceType | None],
) -> bool:
    """Say whether a king's move is castling, and if so note it in *moved*."""
    if king in moved:
        return False
    takes_own_rook = target not in moved and board.color_at(target) == board.color_at(king)
    if not takes_own_rook and abs(king - target) != 2:
        return False
    corner, is_short = king & 56, target > king
    moved[king] = moved[target if takes_own_rook else corner + 7 * is_short] = None
    moved[corner + (6 if is_short else 2)] = chess.KING
    moved[corner + (5 if is_short else 3)] = chess.ROOK
    return True


def gain_of(line: Sequence[str], counts: Sequence[int], start: int = 0) -> Gain | None:
    """Return the gain that is the point of a line with these `balances`, if it has one.

    A line that ends with the first mover's capture shows nothing of what is taken back.
    """
    if max(counts, default=0) <= 0:
        return None
    point = None
    for gain in _lasting_gains(counts, start):
        is_run = _is_pawn_run(line, point.last + 2 if point else 0, gain.last)
        if point is None:
            if gain.last > LATEST_GAIN[gain.worth > 1] and not is_run:
                return None
            point = gain
        elif gain.worth >= point.worth + FURTHER_GAIN and (
            is_run or gain.last <= min(LATEST_GAIN[1], point.last + PLIES_TO_MORE[point.worth > 1])
        ):
            point = gain
    return point


def _is_pawn_run(line: Sequence[str], first: int, last: int) -> bool:
    """Say whether a pawn promotes at *last*, and has made nearly all its side's moves since."""
    if last < first or not move_of(line[last]).promotion:
        return False
    square, others = line[last][:2], 0
    for uci in line[first:last:2][::-1]:
        if uci[2:4] == square:
            square = uci[:2]
        else:
            others += 1
    return others <= 1


def forcing_plies(counts: Sequence[int]) -> int:
    """Return how far a line goes until its first mover's last capture in an even exchange."""
    plies = 0
    for own in range(2, min(len(counts), LATEST_GAIN[0] + 1), 2):
        if counts[own] - counts[own - 1] > 1:
            plies = own + 1
    return plies


def _lasting_gains(counts: Sequence[int], start: int) -> Iterator[Gain]:
    last = None
    for own in range(0, len(counts) - 1, 2):
        if counts[own] > (counts[own - 1] if own else start):
            last = own
        worth = counts[own + 1]
        if last is None or worth <= 0:
            continue
        later = [_level(counts, reply) for reply in range(own + 3, len(counts) - 1, 2)]
        soon = min(later[: EXCHANGE_PLIES // 2], default=worth)
        if soon >= worth - 1 and min(later[: LOAN_PLIES // 2], default=worth) > 0:
            yield Gain(last, own + 1 + (worth < counts[own]), worth)


def _level(counts: Sequence[int], reply: int) -> int:
    """Return the balance after a reply, or after whatever is taken back in the next two moves."""
    level = counts[reply]
    for own in (reply + 1, reply + 3):
        level = max(level, min(counts[own : own + 2], default=level))
    return level


def settled(counts: Sequence[int], plies: int) -> int:
    """Return the balance at the first pause in the captures from *plies* on, or else the last."""
    pauses = [i for i in range(1, len(counts)) if counts[i] == counts[i - 1]]
    chosen = next((i for i in pauses if i >= plies), pauses[-1] if pauses else len(counts) - 1)
    return counts[chosen] if counts else 0
