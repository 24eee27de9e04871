"""One game in a terminal: its moves, each side's figures, and its key moments."""

from collections.abc import Iterator

import chess

from plymill.model.notation import (
    ERRORS,
    LABELS,
    MARKS,
    best_in_san,
    key_plies,
    line_in_san,
    numbered_line,
    pawns,
    positions,
)
from plymill.model.notices import notice_text, player
from plymill.model.record import MoveRecord, Record, Side
from plymill.render.columns import MISSING, Column, Columns, figure, paragraph
from plymill.scoring.model import GRADED_ERRORS

SHOWN_LINE_PLIES = 6
MOVE_CELLS = 3

_MOVES = Columns(
    Column("", 5, is_number=True),
    *(
        column
        for side in ("White", "Black")
        for column in (Column(side, 9), Column("Eval", 7, is_number=True), Column("", 18))
    ),
)
_FIGURES = Columns(
    Column("", 22), Column("White", 10, is_number=True), Column("Black", 10, is_number=True)
)


def game_sheet(record: Record) -> str:
    parts = [_heading(record), _moves(record)]
    if record.white and record.black:
        parts += [_figures(record.white, record.black), _key_moments(record)]
    return "\n".join(filter(None, parts))


def _heading(record: Record) -> str:
    tags = record.tags
    known = {name: value for name, value in tags.items() if value.strip("?.-")}
    names = [
        player(tags, side) + (f" ({known[f'{side}Elo']})" if f"{side}Elo" in known else "")
        for side in ("White", "Black")
    ]
    occasion = [
        known.get("Event"),
        "Round" in known and f"round {known['Round']}",
        known.get("Date"),
    ]
    lines = [
        f"{names[0]} - {names[1]}  {tags.get('Result', '')}",
        ", ".join(part for part in occasion if part),
        f"{record.opening.eco} {record.opening.name}" if record.opening else "",
        f"From {record.start_fen}" if record.start_fen else "",
    ]
    if record.model:
        search = f"{record.engine.name}, {record.engine.preset}; " if record.engine else ""
        search += "stored openings; " if record.engine and record.engine.openings else ""
        lines.append(f"{search}{record.model} model")
    status = record.status.replace("_", " ")
    if record.error:
        lines.append(notice_text(status, record.error))
    elif record.status != "done":
        lines.append(status)
    lines += [notice_text("warning", warning) for warning in record.warnings]
    return "".join(map(paragraph, lines))


def _moves(record: Record) -> str:
    rows: dict[int, list[str]] = {}
    for board, move in positions(record):
        # A game from a position may begin with Black's move.
        blank = [] if board.turn == chess.WHITE else ["...", *[""] * (MOVE_CELLS - 1)]
        better = best_in_san(board, move) if move.label in ERRORS else None
        remark = f"{better} was best" if better else move.label if move.label in MARKS else ""
        rows.setdefault(board.fullmove_number, blank).extend(
            [_marked(move), pawns(move.eval), f" {remark}"]
        )
    lines = [_MOVES.row(f"{number}.", *cells) for number, cells in rows.items()]
    return _MOVES.header() + "".join(lines) if lines else ""


def _marked(move: MoveRecord) -> str:
    return move.san + (MARKS[move.label][1] if move.label in MARKS else "")


def _figures(white: Side, black: Side) -> str:
    rows = [("Accuracy", figure(white.accuracy, 1), figure(black.accuracy, 1))]
    for (phase, whites), (_, blacks) in zip(white.phases, black.phases, strict=True):
        if whites is not None or blacks is not None:
            rows.append((f"  in the {phase}", figure(whites, 1), figure(blacks, 1)))
    rows.append(("Centipawn loss", figure(white.acpl), figure(black.acpl)))
    rows += [
        (label.capitalize(), str(white.labels.get(label, 0)), str(black.labels.get(label, 0)))
        for label in LABELS
        if white.labels.get(label) or black.labels.get(label) or label in GRADED_ERRORS
    ]
    if white.estimated_rating or black.estimated_rating:
        values, ranges = zip(_estimate(white), _estimate(black), strict=True)
        rows += [("Estimated rating", *values), ("  80% interval", *ranges)]
    reasons = dict.fromkeys(side.rating_notice for side in (white, black))
    notes = "".join(paragraph(reason.message) for reason in reasons if reason)
    return _FIGURES.header() + "".join(_FIGURES.row(*row) for row in rows) + notes


def _estimate(side: Side) -> tuple[str, str]:
    rating = side.estimated_rating
    return (str(rating.value), f"{rating.low}-{rating.high}") if rating else (MISSING, MISSING)


def _key_moments(record: Record) -> str:
    lines = list(_moments(record, set(key_plies(record))))
    return "Key moments\n" + "".join(lines) if lines else ""


def _moments(record: Record, plies: set[int]) -> Iterator[str]:
    before = record.basis.start_eval if record.basis else None
    for board, move in positions(record):
        if move.ply in plies:
            facts: list[str] = [move.label] if move.label else []
            if before and move.eval:
                facts.append(f"{pawns(before)} to {pawns(move.eval)}")
            if move.loss and not move.comment:
                facts.append(f"{figure(move.loss)} points of winning chance lost")
            said = ", ".join(facts)
            yield paragraph(f"{numbered_line(board, [_marked(move)])}  {said}", indent=2)
            yield paragraph(move.comment or "", indent=6)
            if move.best != move.uci and (line := line_in_san(board, move.line[:SHOWN_LINE_PLIES])):
                yield paragraph(f"Better: {numbered_line(board, line)}", indent=6)
        before = move.eval
