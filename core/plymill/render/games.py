"""Games in a terminal: one in full, or many with a row each and then each player's totals."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import chess

from plymill.model.choices import RatingScale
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
from plymill.model.record import MoveRecord, RatingEstimate, Record, Side
from plymill.model.text import counted
from plymill.players.totals import Players
from plymill.render.table import Column, Row, Table
from plymill.render.text import MISSING, figure, paragraph
from plymill.scoring.model import GRADED_ERRORS
from plymill.wording.language import local_san

SHOWN_LINE_PLIES = 6
MOVE_CELLS = 3
NOTE_INDENT = 7
# One game's estimate is in that game's row.
LEAST_POOLED_GAMES = 2

_GAMES = [
    Column("#", 6),
    Column("White", 15, "name"),
    Column("Black", 15, "name"),
    Column("Result", 7, "text"),
    Column("Accuracy W/B", 12),
    Column("ACPL W/B", 9),
    Column("Rating W/B", 10),
]
_PLAYER = (Column("Player", 23, "name"), Column("Games", 5))
_TOTALS = [
    *_PLAYER,
    Column("Points", 6),
    Column("Accuracy", 8),
    Column("ACPL", 5),
    *(Column(title, len(title)) for title in ("Inacc.", "Mist.", "Misses", "Blunders")),
]
_ESTIMATES = [
    *_PLAYER,
    Column("Rating from play", 16),
    Column("80% interval", 12),
    Column("Scale", 9, "text"),
]
_MOVES = [
    Column("", 5),
    *(
        column
        for side in ("White", "Black")
        for column in (Column(side, 9, "text"), Column("Eval", 7), Column("", 18, "text"))
    ),
]
_FIGURES = [Column("", 22, "text"), Column("White", 10), Column("Black", 10)]


def render_table(records: Iterable[Record], *, per_move: bool, language: str) -> Iterator[str]:
    records = iter(records)
    first = list(islice(records, 2))
    if len(first) < 2:
        yield _one_game(first[0], language) if first else status_counts(Counter(), 0)
        return
    statuses: Counter[str] = Counter()
    players, with_warnings = Players(), 0
    scales: list[RatingScale] = []

    def counting() -> Iterator[Record]:
        nonlocal with_warnings
        for record in chain(first, records):
            # The record that stands for the unread part of an upload is no game.
            if not (record.error and record.error.code == "unread"):
                statuses[record.status] += 1
            with_warnings += bool(record.warnings)
            yield record
            players.add(record)

    if per_move:
        yield from (
            "\n" * (statuses.total() > 1) + _one_game(record, language) for record in counting()
        )
    else:
        yield from Table(_GAMES, (_row(each, scales) for each in counting()), NOTE_INDENT).text()
        if scales:
            unless = ", unless a row names another" * (len(scales) > 1)
            yield f"Ratings are on {scales[0].label}'s scale{unless}.\n"
    notice = paragraph(players.notice.message) if players.notice else ""
    yield _totals(players) + _estimates(players) + notice
    yield "\n" + status_counts(statuses, with_warnings)


def status_counts(statuses: Counter[str], with_warnings: int) -> str:
    counts = [
        f"{count:,} {status.replace('no_', 'with no ')}" for status, count in statuses.most_common()
    ]
    warned = f"; {with_warnings:,} with warnings" if with_warnings else ""
    games = counted(statuses.total(), "game")
    return paragraph(f"{games}: {', '.join(counts)}{warned}." if counts else "No games.")


def _text(columns: Sequence[Column], rows: Sequence[Row], before: str = "", after: str = "") -> str:
    """Return a table, or nothing at all if it has no rows."""
    return "".join([before, *Table(columns, rows).text(), after]) if rows else ""


def _row(record: Record, scales: list[RatingScale]) -> Row:
    """Return a game's row. *scales* are those of the rows so far, the first being the table's."""
    tags, white, black = record.tags, record.white, record.black
    cells = [player(tags, "White"), player(tags, "Black"), tags.get("Result", "")]
    if white and black:
        cells.append(f"{figure(white.accuracy, 1):>5} {figure(black.accuracy, 1):>6}")
        cells.append(f"{figure(white.acpl):>4} {figure(black.acpl):>4}")
        ratings = (_estimate(side.estimated_rating)[0] for side in (white, black))
        cells.append(" ".join(f"{rating:>4}" for rating in ratings))
    else:
        cells += [record.status.replace("_", " "), "", ""]
    notes = [notice_text("error", record.error)] if record.error else []
    notes += [notice_text("warning", warning) for warning in record.warnings]
    if white and black and (either := white.estimated_rating or black.estimated_rating):
        scales += {either.scale}.difference(scales)
        notes += [f"ratings on {either.scale.label}'s scale"] * (either.scale != scales[0])
    return [record.index + 1, *cells, *notes]


def _totals(players: Players) -> str:
    ranked = sorted(players.totals.items(), key=lambda item: (-item[1].points, item[0]))
    rows = [
        (
            *(name, totals.games, f"{totals.points:.1f}"),
            *(figure(totals.accuracy, 1), figure(totals.acpl)),
            # Not every model knows misses.
            *(totals.labels.get(label, MISSING) for label in ERRORS),
        )
        for name, totals in ranked
    ]
    return _text(_TOTALS, rows, "\n")


def _estimates(players: Players) -> str:
    rows = [
        (
            each.name,
            each.games,
            *_estimate(each.estimated_rating),
            each.estimated_rating.scale.label,
        )
        for each in sorted(players.estimates(), key=lambda each: -each.estimated_rating.value)
        if each.games >= LEAST_POOLED_GAMES
    ]
    return _text(_ESTIMATES, rows, "\n")


def _one_game(record: Record, language: str) -> str:
    parts = [_heading(record), paragraph(record.summary or ""), _moves(record, language)]
    if record.white and record.black:
        parts += [_figures(record.white, record.black), *_explanations(record, language)]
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


def _moves(record: Record, language: str) -> str:
    rows: dict[int, list[str]] = {}
    for board, move in positions(record):
        # A game from a position may begin with Black's move.
        blank = [] if board.turn == chess.WHITE else ["...", *[""] * (MOVE_CELLS - 1)]
        better = best_in_san(board, move) if move.label in ERRORS else None
        remark = str(move.label) if move.label in MARKS else ""
        if better:
            remark = f"{local_san(better, language)} was best"
        rows.setdefault(board.fullmove_number, blank).extend(
            [local_san(_marked(move), language), pawns(move.eval), f" {remark}"]
        )
    return _text(_MOVES, [(f"{number}.", *cells) for number, cells in rows.items()])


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
    if either := white.estimated_rating or black.estimated_rating:
        estimates = _estimate(white.estimated_rating), _estimate(black.estimated_rating)
        rows += zip(("Estimated rating", "  80% interval"), *estimates, strict=True)
        rows.append(("  on the scale of", either.scale.label, either.scale.label))
    reasons = dict.fromkeys(side.rating_notice for side in (white, black))
    notes = "".join(paragraph(reason.message) for reason in reasons if reason)
    return _text(_FIGURES, rows, after=notes)


def _estimate(rating: RatingEstimate | None) -> tuple[str, str]:
    return (str(rating.value), f"{rating.low}-{rating.high}") if rating else (MISSING, MISSING)


def _explanations(record: Record, language: str) -> Iterator[str]:
    """Yield the key moments, and then the comments on other moves."""
    key = set(key_plies(record))
    if moments := "".join(_moments(record, key, language)):
        yield "Key moments\n" + moments
    others = [
        paragraph(f"{_numbered(board, move, language)}  {move.label}", indent=2)
        + paragraph(move.comment, indent=6)
        for board, move in positions(record)
        if move.comment and move.ply not in key
    ]
    if others:
        yield "Other moves\n" + "".join(others)


def _numbered(board: chess.Board, move: MoveRecord, language: str) -> str:
    return local_san(numbered_line(board, [_marked(move)]), language)


def _moments(record: Record, plies: set[int], language: str) -> Iterator[str]:
    before = record.basis.start_eval if record.basis else None
    for board, move in positions(record):
        if move.ply in plies:
            facts: list[str] = [move.label] if move.label else []
            if before and move.eval:
                facts.append(f"{pawns(before)} to {pawns(move.eval)}")
            if move.loss:
                facts.append(f"{figure(move.loss)} points of winning chance lost")
            said = ", ".join(facts)
            yield paragraph(f"{_numbered(board, move, language)}  {said}", indent=2)
            yield paragraph(move.comment or "", indent=6)
            if not move.is_best and (line := line_in_san(board, move.line[:SHOWN_LINE_PLIES])):
                yield paragraph(
                    f"Better: {local_san(numbered_line(board, line), language)}", indent=6
                )
        before = move.eval
