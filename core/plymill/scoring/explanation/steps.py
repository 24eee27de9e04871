"""A line played out on boards, and what is safe on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import get_args

import chess

from plymill.model.boards import after_legal_move, after_move, has_moves, is_in_check, move_of
from plymill.model.record import PieceName, PlacedPiece
from plymill.scoring.explanation.gains import balances
from plymill.scoring.material import WORTH

#: As a target, the king outranks every piece.
RANK = WORTH | {chess.KING: 100}
NAMES: dict[chess.PieceType, PieceName] = dict(enumerate(get_args(PieceName), chess.PAWN))
_LETTERS = " PNBRQK"


@dataclass(slots=True)
class Step:
    """One move of a line."""

    before: chess.Board
    after: chess.Board
    san: str
    origin: chess.Square
    target: chess.Square
    piece: chess.PieceType
    captured: chess.PieceType | None
    promotion: chess.PieceType | None

    @property
    def side(self) -> chess.Color:
        return self.before.turn

    @property
    def gain(self) -> int:
        """What the move adds to its side's material."""
        promotion = WORTH[self.promotion] - WORTH[chess.PAWN] if self.promotion else 0
        return promotion + (WORTH[self.captured] if self.captured else 0)

    @property
    def is_check(self) -> bool:
        return self.san[-1] in "+#"

    @property
    def is_mate(self) -> bool:
        return self.san[-1] == "#"

    @property
    def is_castling(self) -> bool:
        return self.san[0] == "O"


def step_between(before: chess.Board, after: chess.Board, uci: str, san: str) -> Step:
    move = move_of(uci)
    origin, target = move.from_square, move.to_square
    captured = (before.piece_type_at(target) or chess.PAWN) if "x" in san else None
    piece = before.piece_type_at(origin) or chess.KING
    return Step(before, after, san, origin, target, piece, captured, move.promotion)


class Play:
    """A line from a position. Its moves are played on boards once, and only when asked for."""

    __slots__ = ("_steps", "board", "counts", "earlier", "line")

    def __init__(
        self, board: chess.Board, line: Sequence[str], earlier: chess.Board | None = None
    ) -> None:
        self.board, self.line = board, tuple(line)
        #: The position before the opponent's last move, which tells a recapture from a gain.
        self.earlier = earlier
        self.counts = balances(board, line)
        self._steps: list[Step] = []

    def steps(self, plies: int) -> list[Step]:
        """Return so many steps, or as many as are legal."""
        steps = self._steps
        if len(steps) < plies:
            board = steps[-1].after if steps else self.board
            for move in map(move_of, self.line[len(steps) : plies]):
                if (after := _played(board, move)) is None:
                    break
                steps.append(_step(board, after, move))
                board = after
            if steps and steps[-1].is_check and not has_moves(board, 1):
                steps[-1].san = steps[-1].san[:-1] + "#"
        return steps[:plies]


def _played(board: chess.Board, move: chess.Move) -> chess.Board | None:
    """As `after_legal_move`, which for a pawn generates moves where a glance mostly does."""
    origin, target, side = move.from_square, move.to_square, board.turn
    pushes = (1 << origin + 8 if side else 1 << origin >> 8) & ~board.occupied
    captures = chess.BB_PAWN_ATTACKS[side][origin] & board.occupied_co[not side]
    is_plain = ((pushes | captures) & ~chess.BB_BACKRANKS) >> target & 1 and not move.promotion
    if not (is_plain and (board.pawns & board.occupied_co[side]) >> origin & 1):
        return after_legal_move(board, move)
    after = after_move(board, move)
    return None if is_in_check(after, side) else after


def _step(board: chess.Board, after: chess.Board, move: chess.Move) -> Step:
    """Spell the common moves here, as python-chess would play each a second time to do it."""
    origin, target, side = move.from_square, move.to_square, board.turn
    piece = board.piece_type_at(origin) or chess.KING
    is_capture = after.occupied_co[not side] != board.occupied_co[not side]
    captured = (board.piece_type_at(target) or chess.PAWN) if is_capture else None
    if piece == chess.PAWN:
        head, is_common = chess.FILE_NAMES[origin & 7] + "x" if captured else "", not move.promotion
    else:
        head = _LETTERS[piece] + "x" if captured else _LETTERS[piece]
        rivals = board.pieces_mask(piece, side) ^ 1 << origin
        is_ambiguous = rivals and rivals & after.attacks_mask(target)
        is_common = not (is_ambiguous or (piece == chess.KING and board.is_castling(move)))
    if is_common:
        san = head + chess.SQUARE_NAMES[target] + "+" * is_in_check(after, not side)
    else:
        san = board.copy(stack=False).san(move)
    return Step(board, after, san, origin, target, piece, captured, move.promotion)


def rank_at(board: chess.BaseBoard, square: chess.Square) -> int:
    return least_rank(board, 1 << square)


def least_rank(board: chess.BaseBoard, men: chess.Bitboard) -> int:
    if men & board.pawns:
        return RANK[chess.PAWN]
    if men & (board.knights | board.bishops):
        return RANK[chess.KNIGHT]
    if men & board.rooks:
        return RANK[chess.ROOK]
    return RANK[chess.QUEEN if men & board.queens else chess.KING]


def is_defended(board: chess.BaseBoard, square: chess.Square, owner: chess.Color) -> bool:
    """Say whether *owner* could take back on *square*, if need be through the piece that took."""
    sliders = board.attackers_mask(not owner, square) & ~(board.pawns | board.knights | board.kings)
    return bool(board.attackers_mask(owner, square, board.occupied & ~sliders))


def is_en_prise(board: chess.BaseBoard, square: chess.Square, owner: chess.Color) -> bool:
    """Say whether a piece is attacked, and either undefended or worth more than an attacker."""
    attackers = board.attackers_mask(not owner, square)
    if not attackers:
        return False
    is_dearer = least_rank(board, attackers) < rank_at(board, square)
    return is_dearer or not is_defended(board, square, owner)


def pins_to(
    board: chess.BaseBoard, anchor: chess.Square, owner: chess.Color
) -> Iterator[tuple[chess.Square, chess.Square]]:
    """Yield each of *owner*'s pieces that alone shields *anchor*, with the piece that pins it."""
    straight = chess.BB_RANK_ATTACKS[anchor][0] | chess.BB_FILE_ATTACKS[anchor][0]
    pinners = straight & (board.rooks | board.queens)
    pinners |= chess.BB_DIAG_ATTACKS[anchor][0] & (board.bishops | board.queens)
    for pinner in chess.scan_forward(pinners & board.occupied_co[not owner]):
        shield = chess.between(anchor, pinner) & board.occupied
        if shield.bit_count() == 1 and shield & board.occupied_co[owner]:
            yield chess.lsb(shield), pinner


def placed(board: chess.BaseBoard, square: chess.Square) -> PlacedPiece:
    return _placed(board.piece_type_at(square) or chess.PAWN, square)


@cache
def _placed(piece: chess.PieceType, square: chess.Square) -> PlacedPiece:
    return PlacedPiece(piece=NAMES[piece], square=chess.SQUARE_NAMES[square])
