"""Games as CSV: one row a side, or one a move."""

from collections.abc import Iterable, Iterator

import chess

from plymill.model.notation import LABELS, best_in_san, positions
from plymill.model.notices import located
from plymill.model.record import Explanation, Phases, Record
from plymill.model.tags import SIDES
from plymill.players.totals import POINTS
from plymill.render.table import Column, Row, Table

PHASES = tuple(Phases.model_fields)

_GAME_COLUMNS = ("index", "game_id", "event", "date", "round", "status")
SIDE_COLUMNS = (
    *_GAME_COLUMNS,
    *("side", "player", "rating", "opponent", "points", "accuracy", "acpl"),
    *(f"{phase}_accuracy" for phase in PHASES),
    *LABELS,
    *("estimated_rating", "error", "warnings", "summary", "rating_scale"),
)
MOVE_COLUMNS = (
    *("index", "game_id", "ply", "move", "side", "player", "san", "uci", "cp", "mate", "depth"),
    *("win", "loss", "accuracy", "label", "best", "clock", "warnings", "motifs", "comment"),
)


def render_csv(records: Iterable[Record], *, per_move: bool) -> Iterator[str]:
    names, rows = (MOVE_COLUMNS, _move_rows) if per_move else (SIDE_COLUMNS, _side_rows)
    columns = list(map(Column, names))
    yield from Table(columns, ()).csv()
    for record in records:
        # A game's rows go out together.
        yield "".join(Table(columns, rows(record)).csv(header=False))


def _side_rows(record: Record) -> Iterator[Row]:
    tags = record.tags
    game = [record.index, *map(tags.get, ("GameId", "Event", "Date", "Round")), record.status]
    notices = [located(record.error) if record.error else None, _warnings(record), record.summary]
    # A result such as "1-0" would be taken for a date, so each side has its points.
    points = POINTS.get(tags.get("Result", ""), (None, None))
    for color, side, scored in zip(chess.COLORS, (record.white, record.black), points, strict=True):
        name = SIDES[color]
        row = [*game, name.lower(), *map(tags.get, (name, f"{name}Elo", SIDES[not color])), scored]
        estimate = side.estimated_rating if side else None
        if side:
            row += [side.accuracy, side.acpl, *(getattr(side.phases, phase) for phase in PHASES)]
            row += map(side.labels.get, LABELS)
            row.append(estimate.value if estimate else None)
        row += [None] * (len(SIDE_COLUMNS) - len(row) - len(notices) - 1)
        yield [*row, *notices, estimate.scale.value if estimate else None]


def _move_rows(record: Record) -> Iterator[Row]:
    warnings = _warnings(record)
    for board, move in positions(record):
        side, evaluation = SIDES[board.turn], dict(move.eval or {})
        yield [
            *(record.index, record.tags.get("GameId"), move.ply, board.fullmove_number),
            *(side.lower(), record.tags.get(side), move.san, move.uci),
            *(_integer(evaluation.get("cp")), _integer(evaluation.get("mate")), move.depth),
            *(move.win, move.loss, move.accuracy, move.label),
            *(best_in_san(board, move) if move.line else None, move.clock, warnings),
            *(_motifs(move.explanation), move.comment),
        ]


def _motifs(facts: Explanation | None) -> str | None:
    """Return the motifs of the tactic that the comment tells of."""
    tactic = facts and facts.main
    return " ".join(tactic.motifs) if tactic else None


def _warnings(record: Record) -> str:
    return " ".join(map(located, record.warnings))


def _integer(value: object) -> int | None:
    return value if isinstance(value, int) else None
