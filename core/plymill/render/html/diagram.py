"""A board as a page draws it: 64 cells from a8 to h1, and arrows on a canvas 8 wide."""

import cmath
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

import chess

EMPTY = "."
# In squares.
HEAD_LENGTH = 0.42
HEAD_WIDTH = 0.48
TAIL_GAP = 0.2


@dataclass(frozen=True, slots=True)
class Arrow:
    kind: Literal["played", "best"]
    #: The points of an SVG polyline, and of a polygon.
    shaft: str
    head: str

    @classmethod
    def of(cls, kind: Literal["played", "best"], move: chess.Move) -> Self:
        start, tip = _centre(move.from_square), _centre(move.to_square)
        along = cmath.rect(1, cmath.phase(tip - start))
        neck, wing = tip - along * HEAD_LENGTH, along * 1j * HEAD_WIDTH / 2
        return cls(
            kind, _points(start + along * TAIL_GAP, neck), _points(tip, neck + wing, neck - wing)
        )


@dataclass(frozen=True, slots=True)
class Diagram:
    #: A piece's letter, or a dot, for each cell.
    cells: str
    #: The cells that the last move left and reached.
    marks: tuple[int, ...] = ()
    arrows: tuple[Arrow, ...] = ()

    @classmethod
    def of(
        cls, board: chess.Board, last: chess.Move | None = None, arrows: Iterable[Arrow] = ()
    ) -> Self:
        cells = [EMPTY] * len(chess.SQUARES)
        for square, piece in board.piece_map().items():
            cells[_cell(square)] = piece.symbol()
        marks = (_cell(last.from_square), _cell(last.to_square)) if last else ()
        return cls("".join(cells), marks, tuple(arrows))


def _cell(square: chess.Square) -> int:
    return chess.square_mirror(square)


def _centre(square: chess.Square) -> complex:
    row, column = divmod(_cell(square), 8)
    return complex(column + 0.5, row + 0.5)


def _points(*points: complex) -> str:
    return " ".join(f"{point.real:.2f},{point.imag:.2f}" for point in points)
