"""Named openings, and the positions on the way to them.

The catalogue is OCN, by Club d'Escacs Figueres (https://github.com/escacsfigueres/ocn), under
CC BY 4.0. Its own names are not those that players use, so names and codes are Lichess's, from
the catalogue's cross-reference. It is read when first needed.
"""

import csv
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

import chess

from plymill.model.record import Opening
from plymill.model.replay import PositionKey, position_key

_DECLINED = "Queen's Gambit Declined"
_ORTHODOX = "d4 d5 c4 e6 Nc3 Nf6 Bg5 Be7 e3 O-O Nf3"
_MERAN = "d4 d5 c4 c6 Nf3 Nf6 Nc3 e6 e3"
# The cross-reference lacks a line that OCN and Lichess reach by different orders of moves.
# These are the main lines among them.
_UNREFERENCED = (
    ("A18", "English Opening: Mikenas-Carls Variation", "c4 Nf6 Nc3 e6 e4"),
    ("B18", "Caro-Kann Defense: Classical Variation", "e4 c6 d4 d5 Nc3 dxe4 Nxe4 Bf5"),
    ("B80", "Sicilian Defense: Scheveningen Variation", "e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 e6"),
    ("D35", f"{_DECLINED}: Exchange Variation", "d4 d5 c4 e6 Nc3 Nf6 cxd5"),
    ("D37", f"{_DECLINED}: Three Knights Variation", "d4 d5 c4 e6 Nc3 Nf6 Nf3"),
    ("D37", f"{_DECLINED}: Three Knights, Vienna Variation", "d4 d5 c4 e6 Nc3 Nf6 Nf3 dxc4"),
    ("D38", f"{_DECLINED}: Ragozin Defense", "d4 d5 c4 e6 Nc3 Nf6 Nf3 Bb4"),
    ("D40", f"{_DECLINED}: Semi-Tarrasch Defense", "d4 d5 c4 e6 Nc3 Nf6 Nf3 c5"),
    ("D45", "Semi-Slav Defense: Main Line", _MERAN),
    ("D45", "Semi-Slav Defense: Normal Variation", f"{_MERAN} Nbd7"),
    ("D47", "Semi-Slav Defense: Meran Variation", f"{_MERAN} Nbd7 Bd3 dxc4 Bxc4 b5"),
    (
        "D52",
        f"{_DECLINED}: Cambridge Springs Defense",
        "d4 d5 c4 e6 Nc3 Nf6 Bg5 Nbd7 e3 c6 Nf3 Qa5",
    ),
    ("D56", f"{_DECLINED}: Lasker Defense", f"{_ORTHODOX} h6 Bh4 Ne4"),
    ("D58", f"{_DECLINED}: Tartakower Defense", f"{_ORTHODOX} h6 Bh4 b6"),
    ("D60", f"{_DECLINED}: Orthodox Defense", f"{_ORTHODOX} Nbd7"),
)


def is_book(board: chess.Board) -> bool:
    """Say whether a named line passes through this position, by any order of moves."""
    return position_key(board) in _positions()


def opening_of(boards: Sequence[chess.Board]) -> Opening | None:
    """Return the last named opening that a game's positions reach."""
    names = (_positions().get(position_key(board)) for board in reversed(boards))
    return next(filter(None, names), None)


@cache
def _positions() -> dict[PositionKey, Opening | None]:
    import ocn

    lines = {row.ocn1: row.moves_uci for row in ocn.Catalog.load() if row.moves_uci}
    positions: dict[PositionKey, Opening | None] = {}
    # Lines share most of their moves, and each is played once.
    boards: dict[tuple[str, ...], chess.Board] = {(): chess.Board()}

    def board_after(moves: tuple[str, ...]) -> chess.Board:
        if moves not in boards:
            boards[moves] = board = board_after(moves[:-1]).copy(stack=False)
            board.push(chess.Move.from_uci(moves[-1]))
            positions.setdefault(position_key(board), None)
        return boards[moves]

    for moves in lines.values():
        board_after(moves)
    for moves, opening in _names(lines):
        positions[position_key(board_after(moves))] = opening
    return positions


def _names(lines: dict[str, tuple[str, ...]]) -> Iterator[tuple[tuple[str, ...], Opening]]:
    for eco, name, sans in _UNREFERENCED:
        board = chess.Board()
        yield tuple(board.push_san(san).uci() for san in sans.split()), Opening(eco=eco, name=name)
    with (files("ocn") / "data" / "ocn-1.lichess-xref.tsv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            # The name may be that of the line's first moves only.
            if plies := int(row["matched_plies"]):
                opening = Opening(eco=row["lichess_eco"], name=row["lichess_name"])
                yield lines[row["ocn1"]][:plies], opening
