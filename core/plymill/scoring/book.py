"""Named openings, and the positions on the way to them.

The catalogue is OCN, by Club d'Escacs Figueres (https://github.com/escacsfigueres/ocn), under
CC BY 4.0. It is read when first needed.
"""

from collections.abc import Sequence
from functools import cache

import chess

from plymill.record import Opening

_Key = tuple[int, ...]


def is_book(board: chess.Board) -> bool:
    """Say whether a named line passes through this position, by any order of moves."""
    return _key(board) in _positions()


def opening_of(boards: Sequence[chess.Board]) -> Opening | None:
    """Return the last named opening that a game's positions reach."""
    positions = _positions()
    return next(filter(None, (positions.get(_key(board)) for board in reversed(boards))), None)


def _key(board: chess.Board) -> _Key:
    kinds = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
    return *kinds, board.occupied_co[chess.WHITE], board.turn, board.castling_rights


@cache
def _positions() -> dict[_Key, Opening | None]:
    import ocn

    catalogue = ocn.Catalog.load()
    positions: dict[_Key, Opening | None] = {}
    # Lines share most of their moves, and each is played once.
    boards: dict[tuple[str, ...], chess.Board] = {(): chess.Board()}

    def board_after(moves: tuple[str, ...]) -> chess.Board:
        if moves not in boards:
            boards[moves] = board = board_after(moves[:-1]).copy(stack=False)
            board.push(chess.Move.from_uci(moves[-1]))
            positions.setdefault(_key(board), None)
        return boards[moves]

    # Where lines transpose, the catalogue points from one name to the other, which then counts.
    for row in sorted(catalogue, key=lambda row: row.transposes_to is not None):
        if row.moves_uci and not positions.get(key := _key(board_after(row.moves_uci))):
            # A family spans many codes, and the first is its root's. A few lines have none.
            family = [row, *reversed(catalogue.parents(row.ocn1))]
            code = next((each.eco[0] for each in family if each.eco), None)
            positions[key] = Opening(eco=code, name=row.canonical_name) if code else None
    return positions
