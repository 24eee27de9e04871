"""Many games in a terminal: a row each as they come, then a summary by player."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from plymill.model.notices import notice_text, player
from plymill.model.record import Record, Side
from plymill.model.text import counted
from plymill.render.columns import Column, Columns, figure, paragraph
from plymill.render.game_sheet import game_sheet
from plymill.render.player_summary import PlayerSummary

NOTE_INDENT = 7

_GAMES = Columns(
    Column("#", 6, is_number=True),
    Column("White", 15),
    Column("Black", 15),
    Column("Result", 7),
    Column("Accuracy W/B", 12, is_number=True),
    Column("ACPL W/B", 9, is_number=True),
    Column("Rating W/B", 10, is_number=True),
)


def render_table(records: Iterable[Record], *, per_move: bool) -> Iterator[str]:
    records = iter(records)
    first = list(islice(records, 2))
    if len(first) == 1:
        yield game_sheet(first[0])
        return
    statuses: Counter[str] = Counter()
    summary = PlayerSummary()
    with_warnings = 0
    if first and not per_move:
        yield _GAMES.header()
    for record in chain(first, records):
        # The record that stands for the unread part of an upload is no game.
        statuses.update([] if record.error and record.error.code == "unread" else [record.status])
        with_warnings += bool(record.warnings)
        if per_move and statuses.total() > 1:
            yield "\n"
        yield game_sheet(record) if per_move else _row(record)
        summary.add(record)
    yield summary.text() + "\n" * bool(first) + totals(statuses, with_warnings)


def totals(statuses: Counter[str], with_warnings: int) -> str:
    counts = [
        f"{count:,} {status.replace('no_', 'with no ')}" for status, count in statuses.most_common()
    ]
    warned = f"; {with_warnings:,} with warnings" if with_warnings else ""
    games = counted(statuses.total(), "game")
    return paragraph(f"{games}: {', '.join(counts)}{warned}." if counts else "No games.")


def _row(record: Record) -> str:
    tags, white, black = record.tags, record.white, record.black
    cells = [record.index + 1, player(tags, "White"), player(tags, "Black"), tags.get("Result", "")]
    if white and black:
        cells.append(f"{figure(white.accuracy, 1):>5} {figure(black.accuracy, 1):>6}")
        cells.append(f"{figure(white.acpl):>4} {figure(black.acpl):>4}")
        cells.append(f"{_rating(white):>4} {_rating(black):>4}")
    else:
        cells.append(record.status.replace("_", " "))
    notes = [notice_text("error", record.error)] if record.error else []
    notes += [notice_text("warning", warning) for warning in record.warnings]
    return _GAMES.row(*cells) + "".join(paragraph(note, NOTE_INDENT) for note in notes)


def _rating(side: Side) -> str:
    return figure(side.estimated_rating.value if side.estimated_rating else None)
