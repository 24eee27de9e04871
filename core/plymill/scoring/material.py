"""Counting material, in pawns: what stands, what a move takes, and what hangs after it."""

import chess

from plymill.model.boards import after_move

WORTH = {
    chess.PAWN: 1,
    chess.KNIGHT: 3,
    chess.BISHOP: 3,
    chess.ROOK: 5,
    chess.QUEEN: 9,
    chess.KING: 0,
}
_MINOR, _ROOK, _QUEEN = WORTH[chess.KNIGHT], WORTH[chess.ROOK], WORTH[chess.QUEEN]


def balance(board: chess.BaseBoard, side: chess.Color, pawn: int = WORTH[chess.PAWN]) -> int:
    """Return by how much *side* is ahead."""
    own, others = board.occupied_co[side], board.occupied_co[not side]
    pawns, minors, rooks, queens = (
        board.pawns,
        board.knights | board.bishops,
        board.rooks,
        board.queens,
    )
    return (
        pawn * ((pawns & own).bit_count() - (pawns & others).bit_count())
        + _MINOR * ((minors & own).bit_count() - (minors & others).bit_count())
        + _ROOK * ((rooks & own).bit_count() - (rooks & others).bit_count())
        + _QUEEN * ((queens & own).bit_count() - (queens & others).bit_count())
    )


def worth_at(board: chess.BaseBoard, square: chess.Square) -> int:
    return WORTH[board.piece_type_at(square) or chess.KING]


def taken(board: chess.BaseBoard, mover: chess.Color, target: chess.Square) -> int:
    """Return the worth of the opponent's man on the square that *mover* goes to, if any."""
    return worth_at(board, target) if board.color_at(target) == (not mover) else 0


def at_stake(board: chess.BaseBoard, square: chess.Square, owner: chess.Color) -> int:
    """Return the most that *owner* may lose by a capture on *square*. It knows no pins."""
    attackers = board.attackers_mask(not owner, square)
    if not attackers:
        return 0
    if attackers.bit_count() > board.attackers_mask(owner, square).bit_count():
        return worth_at(board, square)
    takers = [worth_at(board, each) for each in chess.scan_forward(attackers & ~board.kings)]
    return max(0, worth_at(board, square) - min(takers)) if takers else 0


def pieces_of(board: chess.BaseBoard, owner: chess.Color) -> chess.Bitboard:
    return board.occupied_co[owner] & ~board.pawns & ~board.kings


def worth_over(board: chess.BaseBoard, worth: int) -> chess.Bitboard:
    """Return the men of both sides, but for the kings, that are worth more than *worth*."""
    if worth >= _ROOK:
        return board.queens if worth < _QUEEN else chess.BB_EMPTY
    if worth >= _MINOR:
        return board.queens | board.rooks
    return board.occupied ^ board.kings ^ (board.pawns if worth >= WORTH[chess.PAWN] else 0)


def may_promote(board: chess.Board) -> bool:
    """Say whether the side to move has a pawn on its seventh rank."""
    seventh = chess.BB_RANK_7 if board.turn == chess.WHITE else chess.BB_RANK_2
    return bool(board.pawns & board.occupied_co[board.turn] & seventh)


def may_offer(
    before: chess.BaseBoard, after: chess.BaseBoard, mover: chess.Color, target: chess.Square
) -> bool:
    """Say whether the opponent seems able to take a piece worth more than the move took."""
    gained = taken(before, mover, target)
    for square in chess.scan_forward(pieces_of(after, mover) & worth_over(after, gained)):
        if at_stake(after, square, mover) > gained:
            return True
    return False


def takes_loose_material(board: chess.BaseBoard, mover: chess.Color, move: chess.Move) -> bool:
    """Say whether *move* takes a man that nothing defends, or one worth more than the taker."""
    gained = taken(board, mover, move.to_square)
    return bool(gained) and (
        gained > worth_at(board, move.from_square)
        or not board.is_attacked_by(not mover, move.to_square)
    )


def won_on_square(board: chess.Board, move: chess.Move) -> int:
    """Return what *move* wins if both sides go on taking on its square for as long as that pays."""
    gained = taken(board, board.turn, move.to_square)
    board = after_move(board, move)
    replies = board.generate_legal_captures(to_mask=chess.BB_SQUARES[move.to_square])
    reply = min(replies, key=lambda each: worth_at(board, each.from_square), default=None)
    return gained - (max(0, won_on_square(board, reply)) if reply else 0)


def recaptures(earlier: chess.BaseBoard, before: chess.BaseBoard, target: chess.Square) -> bool:
    """Say whether a move to *target* takes the man that has just captured there."""
    victim, taker = earlier.color_at(target), before.color_at(target)
    return victim is not None and taker == (not victim)
