"""The fast path: playing moves that are written as the standard says, and nothing else.

With python-chess's `parse_san` alone, `plymill check` of an Olympiad takes over half as long again.
"""

import re
from functools import lru_cache
from typing import NamedTuple

import chess

from plymill.model.game import Ply
from plymill.reading.pgn.spelling import CACHED_WORDS, NULL_MOVES

_SIMPLE = re.compile(r"(?:([KQRBN])(x)?|([a-h])x|(?=[a-h][2-7]))([a-h][1-8])")


class _Simple(NamedTuple):
    """A move whose word, if it is right at all, is already its standard spelling."""

    piece: chess.PieceType
    origins: chess.Bitboard
    target: chess.Square
    is_capture: bool


def play_strictly(board: chess.Board, words: list[str]) -> list[Ply] | None:
    """Play *words* on *board*. Return None, with the board spoilt, if any needs a closer look."""
    plies = []
    for word in words:
        simple = _simple(word)
        move = _only_move(board, simple) if simple else None
        if move is None:
            if not (ply := _play_san(board, word)):
                return None
        else:
            board.push(move)
            # As was_into_check and is_check, which are slower as they allow for several kings.
            next_king = board.kings & board.occupied_co[board.turn]
            if board.attackers_mask(board.turn, (board.kings ^ next_king).bit_length() - 1):
                return None
            if board.attackers_mask(not board.turn, next_king.bit_length() - 1):
                word += "#" if board.is_checkmate() else "+"
            ply = _ply(word, move.from_square, move.to_square)
        plies.append(ply)
    return plies


def _only_move(board: chess.Board, simple: _Simple) -> chess.Move | None:
    """Return the one move that fits, if checks and pins are left aside."""
    piece, origins, target, is_capture = simple
    turn, square = board.turn, chess.BB_SQUARES[target]
    if not square & (board.occupied_co[not turn] if is_capture else ~board.occupied):
        return None
    origins &= board.pieces_mask(piece, turn)
    if piece == chess.PAWN and not is_capture:
        step = -8 if turn == chess.WHITE else 8
        if origins & chess.BB_SQUARES[target + step]:
            return chess.Move(target + step, target)
        return next(board.generate_pseudo_legal_moves(origins, square), None)
    origins &= board.attackers_mask(turn, target)
    return chess.Move(origins.bit_length() - 1, target) if origins.bit_count() == 1 else None


def _play_san(board: chess.Board, word: str) -> Ply | None:
    try:
        move = None if word in NULL_MOVES else board.parse_san(word)
    except ValueError:
        return None
    if move is None or ("x" in word and not board.is_capture(move)):
        return None
    return Ply(board.san_and_push(move), move.uci())


@lru_cache(CACHED_WORDS)
def _simple(word: str) -> _Simple | None:
    if not (parts := _SIMPLE.fullmatch(word)):
        return None
    letter, capture, file, square = parts.groups()
    target = chess.parse_square(square)
    if letter:
        return _Simple(
            chess.PIECE_SYMBOLS.index(letter.lower()), chess.BB_ALL, target, bool(capture)
        )
    if chess.BB_SQUARES[target] & chess.BB_BACKRANKS:
        return None
    origins = chess.BB_FILES[chess.FILE_NAMES.index(file or square[0])]
    return _Simple(chess.PAWN, origins, target, bool(file))


@lru_cache(CACHED_WORDS)
def _ply(san: str, origin: chess.Square, target: chess.Square) -> Ply:
    return Ply(san, chess.Move(origin, target).uci())
