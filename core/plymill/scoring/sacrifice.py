"""Whether a move really gives up a piece, told by playing out the captures."""

from collections.abc import Iterator, Sequence

import chess

from plymill.model.boards import after_legal_move, after_move, is_in_check, move_of
from plymill.scoring.material import (
    WORTH,
    at_stake,
    balance,
    may_offer,
    may_promote,
    pieces_of,
    won_on_square,
    worth_at,
    worth_over,
)

# Exchanges that are any longer, or any more tangled, are taken as they then stand.
CAPTURE_PLIES = 8
MOST_POSITIONS = 1500
# Material that is won back within this many plies of the offer was only lent.
LOAN_PLIES = 6
_BEYOND_ALL = 200


def sacrificed(
    before: chess.Board,
    move: chess.Move,
    earlier: chess.BaseBoard | None,
    reply: Sequence[str] = (),
    most: int = _BEYOND_ALL,
) -> int:
    """Return the pawns' worth that *move* gives up if the opponent takes a piece, or 0.

    That is counted from what the mover had, or from what any move could have kept, if less.
    *earlier* is the position after the mover's last move: a piece on offer there is no new offer.
    Nor is one that the engine's *reply* takes, only to give as much back straight away.
    Counting stops at *most*, which is far quicker.
    """
    mover, after = before.turn, after_move(before, move)
    if move.promotion or not may_offer(before, after, mover, move.to_square):
        return 0
    had = balance(before, mover)
    takings = list(after.generate_legal_captures(to_mask=_offered(before, after, move, earlier)))
    if not takings:
        return 0
    if any(-theirs >= had for _, theirs in balances_along(after, reply[: LOAN_PLIES + 1])):
        takings = [capture for capture in takings if capture.uci()[2:4] != reply[0][2:4]]
    # A trade of pieces is no sacrifice, even if it costs a pawn or two as well.
    pieces, pieces_had = _Exchanges(pawn=0), balance(before, mover, pawn=0)
    takings = [
        each for each in takings if pieces.after_taking(after, each, pieces_had) < pieces_had
    ]
    exchanges = _Exchanges()
    left = min((exchanges.after_taking(after, capture, had) for capture in takings), default=had)
    if left >= had:
        return 0
    return max(0, exchanges.most_kept(before, left, min(had, left + most)) - left)


def offered_at_face_value(
    before: chess.Board, move: chess.Move, earlier: chess.BaseBoard | None
) -> int:
    """Return the pawns' worth that *move* leaves to be won on one square, whatever follows.

    As with `sacrificed`, what was on offer *earlier* or is lost in any case does not count.
    """
    mover, after = before.turn, after_move(before, move)
    if move.promotion or not may_offer(before, after, mover, move.to_square):
        return 0
    takings = after.generate_legal_captures(to_mask=_offered(before, after, move, earlier))
    lost = max((won_on_square(after, capture) for capture in takings), default=0)
    had = balance(before, mover)
    left = balance(after, mover) - lost
    return max(0, _Exchanges().most_kept(before, left, had) - left) if left < had else 0


def balances_along(board: chess.Board, line: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield plies into *line*, and its first mover's balance, wherever no exchange is under way."""
    side = board.turn
    for plies, uci in enumerate(line):
        move = move_of(uci)
        if (after := after_legal_move(board, move)) is None:
            return
        if plies and not (
            board.is_capture(move) or move.promotion or is_in_check(board, board.turn)
        ):
            yield plies, balance(board, side)
        board = after


def _offered(
    before: chess.Board, after: chess.Board, move: chess.Move, earlier: chess.BaseBoard | None
) -> chess.Bitboard:
    mover = before.turn
    squares = chess.scan_forward(pieces_of(after, mover))
    offered = sum(chess.BB_SQUARES[each] for each in squares if at_stake(after, each, mover))
    if at_stake(before, move.from_square, mover):
        # Of two pieces in a fork, only one can leave.
        for attacker in before.attackers(not mover, move.from_square):
            offered &= ~before.attacks_mask(attacker) | chess.BB_SQUARES[move.to_square]
    if earlier:
        for square in chess.scan_forward(offered & ~chess.BB_SQUARES[move.to_square]):
            if earlier.color_at(square) == mover and at_stake(earlier, square, mover):
                offered ^= chess.BB_SQUARES[square]
    return offered


class _Exchanges:
    """A search that counts material alone. Each balance is that of the side to move."""

    def __init__(self, pawn: int = WORTH[chess.PAWN]) -> None:
        self._pawn = pawn
        self._positions_left = MOST_POSITIONS

    def after_taking(self, board: chess.Board, capture: chess.Move, enough: int) -> int:
        """Return what is left to the side that *capture* hits, after its best capture or check."""
        board = after_move(board, capture)
        left = self._settled(board, -_BEYOND_ALL, enough)
        for check in _checks(board) if left < enough else ():
            checked = after_move(board, check)
            escapes = [self._after(checked, move, left, enough) for move in checked.legal_moves]
            # A mate wins no material back: it is what a sacrifice is for.
            left = max(left, min(escapes, default=left))
            if left >= enough:
                break
        return left

    def most_kept(self, board: chess.Board, least: int, enough: int) -> int:
        """Return the best balance, from *least* to *enough*, that a move other than a check keeps.

        A check only puts off the loss of a piece that is trapped.
        """
        checks = _checks(board)
        for move in board.legal_moves:
            if move not in checks or board.is_capture(move):
                least = max(least, -self._after(board, move, -enough, -least))
                if least >= enough:
                    return enough
        return least

    def _after(
        self, board: chess.Board, move: chess.Move, low: int, high: int, plies: int = CAPTURE_PLIES
    ) -> int:
        return self._settled(after_move(board, move), low, high, plies)

    def _settled(self, board: chess.Board, low: int, high: int, plies: int = CAPTURE_PLIES) -> int:
        best = standing = balance(board, board.turn, self._pawn)
        self._positions_left -= 1
        if best >= high or not plies or self._positions_left < 0:
            return best
        for gain, move in _gains(board, max(low, best) - standing):
            floor = max(low, best)
            if floor >= high or standing + gain <= floor:
                break
            best = max(best, -self._after(board, move, -high, -floor, plies - 1))
        return best


def _checks(board: chess.Board) -> list[chess.Move]:
    king = board.king(not board.turn)
    if king is None:
        return []
    # Trying a move is slow. Most neither come into line with the king nor clear a line to it.
    in_sight = (
        chess.BB_RANK_ATTACKS[king][chess.BB_RANK_MASKS[king] & board.occupied]
        | chess.BB_FILE_ATTACKS[king][chess.BB_FILE_MASKS[king] & board.occupied]
        | chess.BB_DIAG_ATTACKS[king][chess.BB_DIAG_MASKS[king] & board.occupied]
    )
    targets = in_sight | chess.BB_KNIGHT_ATTACKS[king]
    near = [
        *board.generate_legal_moves(from_mask=in_sight),
        *board.generate_legal_moves(from_mask=chess.BB_ALL & ~in_sight, to_mask=targets),
    ]
    return [move for move in near if is_in_check(after_move(board, move), not board.turn)]


def _gains(board: chess.Board, least: int) -> list[tuple[int, chess.Move]]:
    """Return captures and queenings with what each wins: most first, then the cheapest taker.

    Those that win no more than *least* may be left out.
    """
    if may_promote(board):
        free_back_rank = chess.BB_BACKRANKS & ~board.occupied
        moves = [
            *board.generate_legal_captures(),
            *board.generate_legal_moves(board.pawns, free_back_rank),
        ]
    elif least < WORTH[chess.PAWN]:
        moves = list(board.generate_legal_captures())
    else:
        victims, takers = worth_over(board, least) & board.occupied_co[not board.turn], 0
        for victim in chess.scan_forward(victims):
            takers |= board.attackers_mask(board.turn, victim)
        if not takers:
            return []
        moves = list(board.generate_legal_moves(takers, victims))
    queening = WORTH[chess.QUEEN] - WORTH[chess.PAWN]
    gains = [
        (
            worth_at(board, move.to_square)
            + board.is_en_passant(move)
            + queening * bool(move.promotion),
            move,
        )
        for move in moves
        if move.promotion in (None, chess.QUEEN)
    ]
    return sorted(gains, key=lambda each: (-each[0], worth_at(board, each[1].from_square)))
