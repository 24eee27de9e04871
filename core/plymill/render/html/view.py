"""A record laid out for the game view: its steps, and its boards with their arrows."""

import cmath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, Self

import chess

from plymill.model.notation import (
    ERRORS,
    LABELS,
    as_drawn,
    key_plies,
    numbered_line,
    start_of,
)
from plymill.model.notices import player
from plymill.model.record import Eval, MoveRecord, Record, Side, Tactic
from plymill.players.speed import time_spent
from plymill.render.html.graph import Graph, TimeGraph
from plymill.render.html.variations import Trial, Variation, trial_of
from plymill.scoring.model import GRADED_ERRORS
from plymill.wording.language import DEFAULT_LANGUAGE

SHOWN_LINE_PLIES = 8
DRAWN_THREAT_PLIES = 3

ArrowKind = Literal["played", "best", "threat"]
EMPTY = "."
# In squares.
HEAD_LENGTH = 0.42
HEAD_WIDTH = 0.48
TAIL_GAP = 0.2


@dataclass(frozen=True, slots=True)
class Arrow:
    kind: ArrowKind
    #: The points of an SVG polyline, and of a polygon.
    shaft: str
    head: str

    @classmethod
    def of(cls, kind: ArrowKind, move: chess.Move) -> Self:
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
    #: The cells that an explanation points at.
    framed: tuple[int, ...] = ()

    @classmethod
    def of(
        cls,
        board: chess.Board,
        last: chess.Move | None = None,
        arrows: Iterable[Arrow] = (),
        squares: Iterable[str] = (),
    ) -> Self:
        cells = [EMPTY] * len(chess.SQUARES)
        for square, piece in board.piece_map().items():
            cells[_cell(square)] = piece.symbol()
        marks = (_cell(last.from_square), _cell(last.to_square)) if last else ()
        return cls("".join(cells), marks, tuple(arrows), cells_of(squares))


def cells_of(squares: Iterable[str]) -> tuple[int, ...]:
    return tuple(_cell(chess.parse_square(name)) for name in squares)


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
    better: Variation | None
    #: The punishment of an error, or what follows a praised move.
    sequel: Variation | None
    eval_before: Eval | None
    #: For a key moment alone: the board before the move.
    before: Diagram | None
    trial: Trial | None
    #: White's clock and Black's after the move, and the seconds that it took.
    clocks: tuple[float | None, float | None]
    spent: float | None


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
    def __init__(self, record: Record, language: str = DEFAULT_LANGUAGE) -> None:
        self.record = record
        #: That of the record's sentences, whose piece letters every move then has.
        self.language = language
        self.heading = Heading(record)
        self.graph = Graph.of(record)
        board = start_of(record)
        self.start = Diagram.of(board)
        spent = time_spent([move.clock for move in record.moves], record.tags)
        self.times = TimeGraph.of(spent, board.turn == chess.WHITE)
        self.has_clocks = any(move.clock is not None for move in record.moves)
        self.steps = list(_steps(record, board, spent))
        self.moments = [step for step in self.steps if step.before]
        #: The score sheet: each move number with its one or two plies.
        self.rows = [(n, list(row)) for n, row in groupby(self.steps, lambda step: step.number)]
        given = {move.label for move in record.moves} | set(GRADED_ERRORS)
        self.labels = [label for label in LABELS if label in given]


def _steps(record: Record, board: chess.Board, spent: Sequence[float | None]) -> Iterator[Step]:
    moments = key_plies(record)
    eval_before = record.basis.start_eval if record.basis else None
    clocks: dict[chess.Color, float | None] = dict.fromkeys(chess.COLORS)
    for move, seconds in zip(record.moves, spent, strict=True):
        is_key, told = move.ply in moments, move.explanation
        allows, misses, finds = (told.allows, told.misses, told.finds) if told else (None,) * 3
        is_told = is_key or move.label in ERRORS
        played, better = as_drawn(board, move.uci), _better(board, move, misses, is_told)
        arrows = _arrows(board, move, better) if is_told else []
        before = Diagram.of(board, arrows=arrows) if is_key else None
        trial = trial_of(record, move, board, eval_before) if is_key else None
        number, is_whites = board.fullmove_number, board.turn == chess.WHITE
        title = numbered_line(board, [move.san])
        sequel = Variation.of("finds", board, finds.line, finds) if finds else None
        clocks[board.turn] = move.clock
        board.push(chess.Move.from_uci(move.uci))
        sequel = Variation.of("allows", board, allows.line, allows) if allows else sequel
        main = told.main if told else None
        if sequel and allows and main is allows:
            # The marked squares show the move played well enough.
            arrows = [each for each in arrows if each.kind == "best"] + _threats(board, allows)
        yield Step(
            move=move,
            number=number,
            is_whites=is_whites,
            title=title,
            after=Diagram.of(board, played, arrows, main.squares if main else ()),
            better=better,
            sequel=sequel,
            eval_before=eval_before,
            before=before,
            trial=trial,
            clocks=(clocks[chess.WHITE], clocks[chess.BLACK]),
            spent=seconds,
        )
        eval_before = move.eval


def _better(
    board: chess.Board, move: MoveRecord, missed: Tactic | None, is_told: bool
) -> Variation | None:
    if missed:
        return Variation.of("best", board, missed.line, missed)
    line = move.line[: SHOWN_LINE_PLIES if is_told else 1]
    return Variation.of("best", board, line) if line and not move.is_best else None


def _arrows(board: chess.Board, move: MoveRecord, better: Variation | None) -> list[Arrow]:
    played = as_drawn(board, move.uci)
    if better:
        return [Arrow.of("best", as_drawn(board, better.moves[0].uci)), Arrow.of("played", played)]
    return [Arrow.of("played" if move.label in ERRORS else "best", played)]


def _threats(board: chess.Board, allowed: Tactic) -> list[Arrow]:
    """Return arrows for the punishing side's first moves. More would hide the pieces."""
    first, *later = allowed.line[:DRAWN_THREAT_PLIES:2]
    moves = (as_drawn(board, first), *map(chess.Move.from_uci, later))
    return [Arrow.of("threat", move) for move in moves]
