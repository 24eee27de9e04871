"""Checking an engine's line that comes from a file."""

from collections.abc import Iterable

import chess

from plymill.model.boards import after_legal_move, move_of
from plymill.model.errors import InputError
from plymill.model.text import quote

_CASTLING = {"e1h1": "e1g1", "e1a1": "e1c1", "e8h8": "e8g8", "e8a8": "e8c8"}


def checked_variation(board: chess.Board, moves: Iterable[str]) -> tuple[str, ...]:
    """Return UCI *moves* of standard chess as records spell them, or raise `InputError`.

    >>> checked_variation(chess.Board("4k2r/8/8/8/8/8/8/4K2R w Kk -"), ["e1h1", "h8h2"])
    ('e1g1', 'h8h2')
    """
    spelt = []
    for uci in moves:
        try:
            move = move_of(uci)
        except ValueError:
            raise InputError(f"{quote(uci)} is not a move in UCI form.") from None
        after = after_legal_move(board, move)
        if after is None:
            raise InputError(f"The move {quote(uci)} is not legal in its line.")
        spelt.append(_CASTLING.get(uci, uci) if board.kings >> move.from_square & 1 else uci)
        board = after
    return tuple(spelt)
