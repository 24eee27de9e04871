"""Boards as values: a move gives a new board without history, and leaves the old one as it was.

A game's review plays several hundred moves. These do what python-chess does, in under half the
time, for a board that has one king a side.
"""

import re
import struct
from functools import lru_cache
from itertools import islice

import chess

#: Returns the move that a UCI text names. The move is shared, so it must not be changed.
move_of = lru_cache(4096)(chess.Move.from_uci)

_BITBOARDS = struct.Struct(">7Q")
_EMPTY_SQUARES = re.compile(r"\.+")


def after_move(board: chess.Board, move: chess.Move) -> chess.Board:
    """Return the position after a pseudo-legal *move*."""
    after, mover = _bare_copy(board), board.turn
    origin, target = 1 << move.from_square, 1 << move.to_square
    path = origin | target
    may_castle = board.castling_rights and path & (board.kings | board.castling_rights)
    if may_castle or move.promotion or move.to_square == board.ep_square or path & board.promoted:
        after.push(move)
        after.clear_stack()
        return after
    after.turn, after.ep_square = not mover, None
    after.halfmove_clock += 1
    after.fullmove_number += not mover
    if target & board.occupied:
        _remove(after, target)
        after.halfmove_clock = 0
    after.occupied ^= path
    after.occupied_co[mover] ^= path
    if origin & board.pawns:
        after.pawns ^= path
        after.halfmove_clock = 0
        if abs(move.to_square - move.from_square) == 16:
            after.ep_square = (move.from_square + move.to_square) // 2
    elif origin & board.knights:
        after.knights ^= path
    elif origin & board.bishops:
        after.bishops ^= path
    elif origin & board.rooks:
        after.rooks ^= path
    elif origin & board.queens:
        after.queens ^= path
    else:
        after.kings ^= path
    return after


def _bare_copy(board: chess.Board) -> chess.Board:
    """As `board.copy(stack=False)`, which first sets up an empty board, and then clears it."""
    copy = object.__new__(chess.Board)
    copy.occupied_co = [board.occupied_co[chess.BLACK], board.occupied_co[chess.WHITE]]
    copy.pawns, copy.knights, copy.bishops = board.pawns, board.knights, board.bishops
    copy.rooks, copy.queens, copy.kings = board.rooks, board.queens, board.kings
    copy.promoted, copy.occupied = board.promoted, board.occupied
    copy.chess960, copy.ep_square, copy.turn = board.chess960, board.ep_square, board.turn
    copy.move_stack, copy._stack, copy.castling_rights = [], [], board.castling_rights
    copy.halfmove_clock, copy.fullmove_number = board.halfmove_clock, board.fullmove_number
    return copy


def _remove(board: chess.Board, square: chess.Bitboard) -> None:
    """Take off a man of the side to move."""
    board.occupied ^= square
    board.occupied_co[board.turn] ^= square
    if square & board.pawns:
        board.pawns ^= square
    else:
        board.knights &= ~square
        board.bishops &= ~square
        board.rooks &= ~square
        board.queens &= ~square


def after_legal_move(board: chess.Board, move: chess.Move) -> chess.Board | None:
    """Return the position after *move*, or None if it is not legal."""
    if not board.is_pseudo_legal(move):
        return None
    after = after_move(board, move)
    return None if is_in_check(after, board.turn) else after


def is_in_check(board: chess.BaseBoard, side: chess.Color) -> bool:
    king = (board.kings & board.occupied_co[side]).bit_length() - 1
    return bool(board.attackers_mask(not side, king))


def has_moves(board: chess.Board, least: int) -> bool:
    """Say whether the side to move has at least so many legal moves."""
    own = board.occupied_co[board.turn]
    king = (board.kings & own).bit_length() - 1
    # Mostly the pawns tell. One that shares no rank or diagonal with its king may step forward.
    pawns = board.pawns & own & ~(chess.BB_RANK_ATTACKS[king][0] | chess.BB_DIAG_ATTACKS[king][0])
    steps = (pawns << 8 if board.turn == chess.WHITE else pawns >> 8) & ~board.occupied
    if steps.bit_count() >= least and not board.attackers_mask(not board.turn, king):
        return True
    return any(islice(board.generate_legal_moves(), least - 1, least))


def epd_of(board: chess.Board) -> str:
    """Return the FEN without its move counters. Chess960's castling is spelt by the rooks' files.

    >>> epd_of(chess.Board())
    'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -'
    """
    kinds = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
    packed = _BITBOARDS.pack(board.occupied_co[chess.WHITE], *kinds)
    placement = "/".join([_rank_text(packed[rank::8]) for rank in range(8)])
    castling = passant = "-"
    if board.castling_rights:
        castling = board.castling_shredder_fen() if board.chess960 else board.castling_xfen()
    if board.ep_square and board.has_legal_en_passant():
        passant = chess.SQUARE_NAMES[board.ep_square]
    return f"{placement} {'w' if board.turn else 'b'} {castling} {passant}"


def fen_of(board: chess.Board) -> str:
    return f"{epd_of(board)} {board.halfmove_clock} {board.fullmove_number}"


@lru_cache(32_768)
def _rank_text(rank: bytes) -> str:
    """Spell a rank, from a byte for White's men and one for each kind."""
    white, *kinds = rank
    squares = ["."] * 8
    for letter, kind in zip("pnbrqk", kinds, strict=True):
        for file in chess.scan_forward(kind):
            squares[file] = letter.upper() if white >> file & 1 else letter
    return _EMPTY_SQUARES.sub(lambda run: str(len(run[0])), "".join(squares))
