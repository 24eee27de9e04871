"""A record laid out for the game view: its steps, its boards with their arrows, and its graph."""

import cmath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, Self

import chess

from plymill.model.notation import (
    ERRORS,
    LABELS,
    MARKS,
    as_drawn,
    key_plies,
    line_in_san,
    numbered_line,
    start_of,
)
from plymill.model.notices import player
from plymill.model.record import Eval, MoveRecord, Record, Side
from plymill.scoring.model import GRADED_ERRORS

SHOWN_LINE_PLIES = 8
# The graph's measures are in percent, from the left and from the top.
EVEN = 50.0
# Keeps a mark whole at the graph's edge.
MARGIN = 9.0
# A phase with less of the game than this has no room for its name.
NAMED_PHASE_WIDTH = 16.0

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


@dataclass(frozen=True, slots=True)
class Player:
    colour: str
    name: str
    rating: str | None
    side: Side | None


@dataclass(frozen=True, slots=True)
class Step:
    """One ply, and the board after it."""

    move: MoveRecord
    number: int
    is_whites: bool
    title: str
    after: Diagram
    #: The engine's choice where it differs; after an error or at a key moment, its whole line.
    better: str
    eval_before: Eval | None
    #: For a key moment alone: the board before the move.
    before: Diagram | None


@dataclass(frozen=True, slots=True)
class Heading:
    """What tells a game from the others."""

    record: Record

    @property
    def players(self) -> tuple[Player, Player]:
        record = self.record
        return self._player("White", record.white), self._player("Black", record.black)

    @property
    def title(self) -> str:
        if not self.record.tags.keys() & {"White", "Black"}:
            return f"Game {self.record.index + 1}"
        return " \N{EN DASH} ".join(each.name for each in self.players)

    @property
    def occasion(self) -> list[str]:
        round_, date = self.tag("Round"), self.tag("Date")
        parts = (self.tag("Event"), round_ and f"Round {round_}", date and date.replace(".??", ""))
        return [part for part in (*parts, self.record.chess960 and "Chess960") if part]

    def tag(self, name: str) -> str | None:
        """Return a tag, unless it only stands in for a missing one."""
        value = self.record.tags.get(name, "")
        return value if value.strip("?.-*") else None

    def _player(self, colour: str, side: Side | None) -> Player:
        name = player(self.record.tags, colour) if self.tag(colour) else colour
        return Player(colour.lower(), name, self.tag(f"{colour}Elo"), side)


class GameView:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.heading = Heading(record)
        self.graph = Graph.of(record)
        board = start_of(record)
        self.start = Diagram.of(board)
        self.steps = list(_steps(record, board))
        self.moments = [step for step in self.steps if step.before]
        #: The score sheet: each move number with its one or two plies.
        self.rows = [(n, list(row)) for n, row in groupby(self.steps, lambda step: step.number)]
        given = {move.label for move in record.moves} | set(GRADED_ERRORS)
        self.labels = [label for label in LABELS if label in given]


def _steps(record: Record, board: chess.Board) -> Iterator[Step]:
    moments = key_plies(record)
    eval_before = record.basis.start_eval if record.basis else None
    for move in record.moves:
        is_key = move.ply in moments
        is_told = is_key or move.label in ERRORS
        line = move.line[: SHOWN_LINE_PLIES if is_told else 1] if move.best != move.uci else ()
        sans = line_in_san(board, line)
        played, best = as_drawn(board, move.uci), as_drawn(board, line[0]) if sans else None
        arrows = _arrows(move, played, best) if is_told else []
        before = Diagram.of(board, arrows=arrows) if is_key else None
        number, is_whites = board.fullmove_number, board.turn == chess.WHITE
        title, better = numbered_line(board, [move.san]), numbered_line(board, sans)
        board.push(chess.Move.from_uci(move.uci))
        after = Diagram.of(board, played, arrows)
        yield Step(move, number, is_whites, title, after, better, eval_before, before)
        eval_before = move.eval


def _arrows(move: MoveRecord, played: chess.Move, better: chess.Move | None) -> list[Arrow]:
    if better:
        return [Arrow.of("best", better), Arrow.of("played", played)]
    return [Arrow.of("played" if move.label in ERRORS else "best", played)]


@dataclass(frozen=True, slots=True)
class Dot:
    x: float
    y: float
    move: MoveRecord


@dataclass(frozen=True, slots=True)
class Graph:
    """The evaluation graph."""

    #: The points of White's winning chance, for an SVG polyline.
    curve: str
    dots: tuple[Dot, ...]
    #: Where each phase begins, and its name if there is room.
    phases: tuple[tuple[float, str], ...]

    @classmethod
    def of(cls, record: Record) -> Self | None:
        known = [move.win for move in record.moves if move.win is not None]
        if not known:
            return None
        plies, moments = len(record.moves), key_plies(record)
        win = record.start_win
        if win is None:
            win = known[0] if record.start_fen else EVEN
        points, dots = [f"0,{100 - win:.1f}"], []
        for move in record.moves:
            win = win if move.win is None else move.win
            x = round(100 * move.ply / plies, 2)
            points.append(f"{x},{100 - win:.1f}")
            if move.label in MARKS and (move.ply in moments or move.label != "inaccuracy"):
                dots.append(Dot(x, round(min(max(100 - win, MARGIN), 100 - MARGIN), 1), move))
        return cls(" ".join(points), tuple(dots), _phases(record))


def _phases(record: Record) -> tuple[tuple[float, str], ...]:
    if record.division is None:
        return ()
    starts = [
        (round(100 * ply / len(record.moves), 2), name.capitalize())
        for name, ply in (("opening", 0), *record.division)
        if ply is not None
    ]
    ends = [x for x, _ in starts[1:]] + [100]
    return tuple(
        (x, name if end - x >= NAMED_PHASE_WIDTH else "")
        for (x, name), end in zip(starts, ends, strict=True)
    )
