"""Where a line wins material for good, which is where it has made its point.

Most lines win nothing, so they are counted without the cost of playing them on a board.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import chess

from plymill.model.boards import move_of
from plymill.scoring.material import WORTH, worth_at

# In plies after a capture. What is given back within the first is part of the same exchange, and
# a gain that is gone within the second was only lent.
EXCHANGE_PLIES = 4
LOAN_PLIES = 8
# In pawns. A line that goes on to win this much more has not yet made its point.
FURTHER_GAIN = 2
# Of the moves before a promotion, all but so many are the pawn's own if the line is about that.
MOST_OTHER_MOVES = 2
# The last index in a line at which a pawn, and a piece, counts as taken by force of its first move.
LATEST_PAWN, LATEST_PIECE = 4, 8
# The files of the king and the rook, after long castling and after short.
_CASTLED = ((2, 3), (6, 5))


@dataclass(frozen=True, slots=True)
class Gain:
    #: The index of the winner's last capture or promotion.
    last: int
    #: How many plies the exchange takes, with the loser's captures.
    plies: int
    #: In pawns.
    worth: int


def balances(board: chess.Board, line: Sequence[str]) -> list[int]:
    """Return what the first mover has gained after each ply of *line*."""
    # Each man that has moved is known by the square that it has on *board*.
    homes: dict[chess.Square, chess.Square] = {}
    promoted: dict[chess.Square, chess.PieceType] = {}
    occupied, special = board.occupied, board.pawns | board.kings
    found, balance, sign = [], 0, 1
    for move in map(move_of, line):
        origin, target = move.from_square, move.to_square
        home, victim = homes.get(origin, origin), target
        if special >> home & 1 and (origin - target) % 8 and home not in promoted:
            if board.pawns >> home & 1:
                victim = target if occupied >> target & 1 else origin & 56 | target & 7
            elif home == origin and (rook := _castling_rook(board, move, homes)) is not None:
                target, rook_target = (origin & 56 | file for file in _CASTLED[target > origin])
                occupied = occupied & ~(1 << origin | 1 << rook) | 1 << target | 1 << rook_target
                homes[target], homes[rook_target], sign = home, rook, -sign
                found.append(balance)
                continue
        if occupied >> victim & 1:
            taken = homes.get(victim, victim)
            balance += sign * (
                WORTH[promoted[taken]] if taken in promoted else worth_at(board, taken)
            )
            occupied ^= 1 << victim
        if move.promotion:
            promoted[home] = move.promotion
            balance += sign * (WORTH[move.promotion] - WORTH[chess.PAWN])
        occupied ^= 1 << origin | 1 << target
        homes[target], sign = home, -sign
        found.append(balance)
    return found


def _castling_rook(
    board: chess.Board, move: chess.Move, homes: dict[chess.Square, chess.Square]
) -> chess.Square | None:
    """Chess960 spells castling as the king taking its own rook."""
    king, target = move.from_square, move.to_square
    if abs(king - target) == 2 and not board.chess960:
        return king & 56 | 7 * (target > king)
    is_own = board.color_at(homes.get(target, target)) == board.color_at(king)
    has_left = target in homes.values()
    return target if is_own and target not in homes and not has_left else None


def gain_of(line: Sequence[str], counts: Sequence[int], start: int = 0) -> Gain | None:
    """Return the gain that is the point of a line with these `balances`, if it has one.

    A line that ends with the first mover's capture shows nothing of what is taken back.
    """
    if len(counts) < 2 or max(counts[1::2]) <= 0:
        return None
    point = None
    for gain in _lasting_gains(line, counts, start):
        is_run = _is_pawn_run(line, point.last + 2 if point else 0, gain.last)
        if point is None:
            took = counts[gain.last] - (counts[gain.last - 1] if gain.last else start)
            # A trade that follows the win of a pawn, or leads up to it, wins no piece.
            is_piece = took > 1 and not (gain.worth == 1 and _is_trade(counts, gain, start))
            latest = gain.last if is_piece else max(gain.last, gain.plies - 2)
            if latest > (LATEST_PIECE if is_piece else LATEST_PAWN) and not is_run:
                continue
            point = gain
        elif gain.worth >= point.worth + FURTHER_GAIN and (
            is_run or gain.last <= min(LATEST_PIECE, point.last + _plies_to_more(point))
        ):
            point = gain
    return point


def _is_trade(counts: Sequence[int], gain: Gain, start: int) -> bool:
    """Say whether the winner's last capture is answered in kind, or does no more than take back."""
    own = gain.last
    return counts[own] <= 0 or counts[own + 1] == (counts[own - 1] if own else start)


def _plies_to_more(gain: Gain) -> int:
    """The more is won, the sooner a further gain must follow to be part of the same point."""
    return 6 if gain.worth == WORTH[chess.PAWN] else 2 if gain.worth <= WORTH[chess.ROOK] else 0


def _is_pawn_run(line: Sequence[str], first: int, last: int) -> bool:
    """Say whether a pawn promotes at *last*, and has made most of its side's moves since."""
    if last < first or not move_of(line[last]).promotion:
        return False
    square, others = line[last][:2], 0
    for uci in line[first:last:2][::-1]:
        if uci[2:4] == square:
            square = uci[:2]
        else:
            others += 1
    return others <= MOST_OTHER_MOVES


def forcing_plies(line: Sequence[str], counts: Sequence[int], most: int) -> int:
    """Return the plies, *most* at most, up to the last piece that is taken but not taken back."""
    for own in reversed(range(2, min(len(counts), most), 2)):
        if counts[own] - counts[own - 1] > 1 and (
            line[own][2:4] != line[own - 1][2:4] or counts[own - 1] == counts[own - 2]
        ):
            return own + 1
    return 0


def _lasting_gains(line: Sequence[str], counts: Sequence[int], start: int) -> Iterator[Gain]:
    last, given = None, None
    for own in range(0, len(counts) - 1, 2):
        took = counts[own] - (counts[own - 1] if own else start)
        if took and not (own and _takes_gambit(line, counts, own)):
            last = own
        worth = counts[own + 1]
        # A gain that has been given, and has not grown since, has nothing new to show.
        if last is None or worth <= 0 or (last, worth) == given:
            continue
        replies = range(own + 3, min(own + 2 + LOAN_PLIES, len(counts) - 1), 2)
        forced = takewhile(lambda reply: not _takes_gambit(line, counts, reply), replies)
        later = [_level(counts, reply) for reply in forced]
        soon = min(later[: EXCHANGE_PLIES // 2], default=worth)
        # What is given after a large gain and a pause is no part of its price.
        is_over = worth > WORTH[chess.ROOK] and {*counts[own : own + EXCHANGE_PLIES]} == {worth}
        if (is_over or soon >= worth - 1) and min(later, default=worth) > 0:
            given = last, worth
            yield Gain(last, own + 1 + (worth < counts[own]), worth)


def _takes_gambit(line: Sequence[str], counts: Sequence[int], ply: int) -> bool:
    """Say whether a move takes a pawn that has just been pushed in its way, and so was given."""
    was_quiet = ply > 1 and counts[ply - 1] == counts[ply - 2]
    is_pawn = abs(counts[ply] - counts[ply - 1]) == 1
    return was_quiet and is_pawn and line[ply][2:4] == line[ply - 1][2:4]


def _level(counts: Sequence[int], reply: int) -> int:
    """Return the balance after a reply, or after whatever is taken back in the next two moves."""
    level = counts[reply]
    for own in range(reply + 1, min(reply + 4, len(counts)), 2):
        if counts[own] > level:
            level = max(level, min(counts[own : own + 2]))
    return level


def settled(counts: Sequence[int], plies: int) -> int:
    """Return the balance at the first pause in the captures from *plies* on, or else the last."""
    pauses = [i for i in range(1, len(counts)) if counts[i] == counts[i - 1]]
    chosen = next((i for i in pauses if i >= plies), pauses[-1] if pauses else len(counts) - 1)
    return counts[chosen] if counts else 0
