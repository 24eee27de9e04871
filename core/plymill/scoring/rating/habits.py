"""What a move does on the board, whatever an engine thinks of it."""

import chess

from plymill.scoring.rating.turns import Turn

_MINORS = (chess.KNIGHT, chess.BISHOP)
_F_FILE = 5
_FAR_HALF = {chess.WHITE: chess.BB_ALL >> 32 << 32, chess.BLACK: chess.BB_ALL >> 32}
_BACK_RANK = {chess.WHITE: chess.BB_RANK_1, chess.BLACK: chess.BB_RANK_8}
# In pawns. A bigger lead in material says no more.
MATERIAL_GAP_CAP = 6


def is_capture(turn: Turn) -> bool:
    return turn.captured is not None


def takes_minor(turn: Turn) -> bool:
    return turn.captured in _MINORS


def could_trade_minors(turn: Turn) -> bool:
    board = turn.before
    minors = board.knights | board.bishops
    own = minors & board.occupied_co[turn.color]
    return bool(_reach_from(board, own) & minors & ~own)


def has_pawn_tension(turn: Turn) -> bool:
    board = turn.before
    return bool(_pawn_reach(board, turn.color) & board.pawns & board.occupied_co[not turn.color])


def moves_pawn(turn: Turn) -> bool:
    return turn.piece == chess.PAWN


def moves_knight(turn: Turn) -> bool:
    return turn.piece == chess.KNIGHT


def moves_queen(turn: Turn) -> bool:
    return turn.piece == chess.QUEEN


def moves_f_pawn(turn: Turn) -> bool:
    return turn.piece == chess.PAWN and chess.square_file(turn.origin) == _F_FILE


def occupies_centre(turn: Turn) -> bool:
    return bool(chess.BB_SQUARES[turn.target] & chess.BB_CENTER)


def moves_again(turn: Turn) -> bool:
    return turn.origin == turn.last_target


def advance(turn: Turn) -> int:
    """Return the rank moved to, from 0 for the mover's back rank."""
    rank = chess.square_rank(turn.target)
    return rank if turn.color == chess.WHITE else 7 - rank


def distance_to_enemy_king(turn: Turn) -> int:
    king = turn.after.kings & turn.after.occupied_co[not turn.color]
    return chess.square_distance(turn.target, chess.msb(king))


def kicks_piece(turn: Turn) -> bool:
    board = turn.after
    pieces = board.occupied_co[not turn.color] & ~board.pawns
    return moves_pawn(turn) and bool(chess.BB_PAWN_ATTACKS[turn.color][turn.target] & pieces)


def is_left_to_be_taken(turn: Turn) -> bool:
    attacks = turn.after.is_attacked_by
    return attacks(not turn.color, turn.target) and not attacks(turn.color, turn.target)


def mobility(turn: Turn) -> int:
    return (_reach(turn.after, turn.color) & ~turn.after.occupied_co[turn.color]).bit_count()


def space(turn: Turn) -> int:
    return (_reach(turn.after, turn.color) & _FAR_HALF[turn.color]).bit_count()


def has_bishop_pair(turn: Turn) -> bool:
    return (turn.after.bishops & turn.after.occupied_co[turn.color]).bit_count() > 1


def has_king_out(turn: Turn) -> bool:
    return not turn.after.kings & turn.after.occupied_co[turn.color] & _BACK_RANK[turn.color]


def material_gap(turn: Turn) -> int:
    board = turn.before
    gap = _material(board, chess.WHITE) - _material(board, chess.BLACK)
    return min(abs(gap), MATERIAL_GAP_CAP)


def _material(board: chess.Board, color: chess.Color) -> int:
    own = board.occupied_co[color]
    return (
        (own & board.pawns).bit_count()
        + 3 * (own & (board.knights | board.bishops)).bit_count()
        + 5 * (own & board.rooks).bit_count()
        + 9 * (own & board.queens).bit_count()
    )


def _reach(board: chess.Board, color: chess.Color) -> chess.Bitboard:
    """Return the squares that *color* attacks or guards."""
    return _pawn_reach(board, color) | _reach_from(board, board.occupied_co[color] & ~board.pawns)


def _pawn_reach(board: chess.Board, color: chess.Color) -> chess.Bitboard:
    pawns = board.pawns & board.occupied_co[color]
    left, right = pawns & ~chess.BB_FILE_A, pawns & ~chess.BB_FILE_H
    return left << 7 | right << 9 if color == chess.WHITE else left >> 9 | right >> 7


def _reach_from(board: chess.Board, squares: chess.Bitboard) -> chess.Bitboard:
    reach = 0
    for square in chess.scan_reversed(squares):
        reach |= board.attacks_mask(square)
    return reach
