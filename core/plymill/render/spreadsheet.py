"""CSV that opens right in a spreadsheet: one row a side, or one a move."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

import chess

from plymill.model.notation import LABELS, best_in_san, positions
from plymill.model.notices import located
from plymill.model.record import Phases, Record
from plymill.model.tags import SIDES
from plymill.model.text import printable

Cell = str | int | float | None

# Without it, Excel takes UTF-8 for the local code page.
BYTE_ORDER_MARK = "\ufeff"
DECIMALS = 4
PHASES = tuple(Phases.model_fields)
# A result such as "1-0" would be taken for a date, so each side has its points.
POINTS = {"1-0": (1, 0), "0-1": (0, 1), "1/2-1/2": (0.5, 0.5), "1/2-0": (0.5, 0), "0-1/2": (0, 0.5)}

_GAME_COLUMNS = ("index", "game_id", "event", "date", "round", "status")
SIDE_COLUMNS = (
    *_GAME_COLUMNS,
    *("side", "player", "rating", "opponent", "points", "accuracy", "acpl"),
    *(f"{phase}_accuracy" for phase in PHASES),
    *LABELS,
    *("estimated_rating", "error", "warnings"),
)
MOVE_COLUMNS = (
    *("index", "game_id", "ply", "move", "side", "player", "san", "uci", "cp", "mate", "depth"),
    *("win", "loss", "accuracy", "label", "best", "clock", "warnings"),
)

# Where the list separator is a semicolon, a spreadsheet begins a new cell after one.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[ \"]{0,80}[-=+@\uff0b\uff0d\uff1d\uff20])")


def render_csv(records: Iterable[Record], *, per_move: bool) -> Iterator[str]:
    yield csv_header(MOVE_COLUMNS if per_move else SIDE_COLUMNS)
    for record in records:
        yield csv_rows(_move_rows(record) if per_move else _side_rows(record))


def csv_header(columns: Sequence[str]) -> str:
    return BYTE_ORDER_MARK + csv_rows([columns])


def csv_rows(rows: Iterable[Sequence[Cell]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: Cell) -> Cell:
    """Keep text from being run as a formula, by the apostrophe that spreadsheets use for that."""
    if isinstance(cell, str):
        return _FORMULA.sub("'", printable(cell).strip())
    return round(cell, DECIMALS) if isinstance(cell, float) else cell


def _side_rows(record: Record) -> Iterator[list[Cell]]:
    tags = record.tags
    game = [record.index, *map(tags.get, ("GameId", "Event", "Date", "Round")), record.status]
    notices = [located(record.error) if record.error else None, _warnings(record)]
    points = POINTS.get(tags.get("Result", ""), (None, None))
    for color, side, scored in zip(chess.COLORS, (record.white, record.black), points, strict=True):
        name = SIDES[color]
        row = [*game, name.lower(), *map(tags.get, (name, f"{name}Elo", SIDES[not color])), scored]
        if side:
            row += [side.accuracy, side.acpl, *(getattr(side.phases, phase) for phase in PHASES)]
            row += map(side.labels.get, LABELS)
            row.append(side.estimated_rating.value if side.estimated_rating else None)
        row += [None] * (len(SIDE_COLUMNS) - len(row) - len(notices))
        yield [*row, *notices]


def _move_rows(record: Record) -> Iterator[list[Cell]]:
    warnings = _warnings(record)
    for board, move in positions(record):
        side, evaluation = SIDES[board.turn], dict(move.eval or {})
        yield [
            *(record.index, record.tags.get("GameId"), move.ply, board.fullmove_number),
            *(side.lower(), record.tags.get(side), move.san, move.uci),
            *(_integer(evaluation.get("cp")), _integer(evaluation.get("mate")), move.depth),
            *(move.win, move.loss, move.accuracy, move.label),
            *(best_in_san(board, move) if move.line else None, move.clock, warnings),
        ]


def _warnings(record: Record) -> str:
    return " ".join(map(located, record.warnings))


def _integer(value: object) -> int | None:
    return value if isinstance(value, int) else None
