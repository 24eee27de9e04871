"""The structure of the pawns, as bitboards."""

import chess


def files_of(pawns: chess.Bitboard) -> chess.Bitboard:
    """Return the whole of each file that has one of *pawns*."""
    pawns |= pawns >> 32
    pawns |= pawns >> 16
    return ((pawns | pawns >> 8) & chess.BB_RANK_1) * chess.BB_FILE_A


def _beside(squares: chess.Bitboard) -> chess.Bitboard:
    return chess.shift_left(squares) | chess.shift_right(squares)


def _paths(board: chess.Board, owner: chess.Color) -> chess.Bitboard:
    """Return the squares ahead of *owner*'s pawns."""
    pawns, ahead = board.pawns & board.occupied_co[owner], 0
    for ranks in (8, 16, 24, 32, 40):
        ahead |= pawns << ranks if owner == chess.WHITE else pawns >> ranks
    return ahead & chess.BB_ALL


def passed_pawns(board: chess.Board, owner: chess.Color) -> chess.Bitboard:
    stopped = _paths(board, not owner)
    return board.pawns & board.occupied_co[owner] & ~(stopped | _beside(stopped))


def isolated_pawns(board: chess.Board, owner: chess.Color) -> chess.Bitboard:
    pawns = board.pawns & board.occupied_co[owner]
    return pawns & ~_beside(files_of(pawns))


def doubled_pawns(board: chess.Board, owner: chess.Color) -> chess.Bitboard:
    pawns = board.pawns & board.occupied_co[owner]
    return pawns & (pawns << 8 | pawns << 16 | pawns << 24)


def unassailable(board: chess.Board, side: chess.Color) -> chess.Bitboard:
    """Return the squares in the opponent's half that none of its pawns can ever attack."""
    half = chess.BB_ALL << 32 & chess.BB_ALL if side == chess.WHITE else chess.BB_ALL >> 32
    return half & ~_beside(_paths(board, not side))
