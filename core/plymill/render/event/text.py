"""An event's tables in a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rich.cells import cell_len

from plymill.events.report import Change, EventReport
from plymill.render.columns import WIDTH, Column, Columns, paragraph
from plymill.render.event.sheet import OVERRIDE_MARK, Cell, Sheet
from plymill.render.event.tables import cautions, facts

LEAST_NAME_WIDTH = 16
PROSE_INDENT = 4


def heading(report: EventReport) -> str:
    return "".join(map(paragraph, (report.name, ", ".join(facts(report)) + ".", *cautions(report))))


def as_text(sheets: Iterable[Sheet]) -> Iterator[str]:
    for sheet in sheets:
        lead, notes = paragraph(sheet.lead), "".join(map(paragraph, sheet.notes))
        yield f"\n{sheet.title}\n{lead}{_rows(sheet)}{notes}"


def changes_text(changes: Sequence[Change]) -> str:
    """Return a line for each game, player, team or fault that has changed."""
    lines = (
        f"{name}: {'; '.join(map(_change, own))}"
        for (_, name), own in groupby(changes, lambda change: (change.subject, change.name))
    )
    return "\nWhat has changed\n" + ("".join(map(_listed, lines)) or "Nothing.\n")


def _change(change: Change) -> str:
    if change.subject == "fault":
        return change.after or f"no longer holds: {change.before}"
    if change.what in ("added", "removed"):
        return f"{change.what} ({change.before or change.after})"
    return f"{change.what.replace('_', ' ')} {change.before or 'none'} → {change.after or 'none'}"


def _listed(text: str) -> str:
    return "- " + paragraph(text, 2).lstrip()


def _rows(sheet: Sheet) -> str:
    """Return the rows in columns, with any prose on lines of its own."""
    prose = [at for at, each in enumerate(sheet.headings) if each.style == "prose"]
    others = [at for at in range(len(sheet.headings)) if at not in prose]
    if not others:
        return "".join(_listed(row[0].text) for row in sheet.rows)
    texts = [[_text(row[at]) for at in others] for row in sheet.rows]
    headings = [sheet.headings[at] for at in others]
    widths = [
        max(map(cell_len, (heading.title, *(row[place] for row in texts))))
        for place, heading in enumerate(headings)
    ]
    names = [place for place, heading in enumerate(headings) if heading.style == "name"]
    excess = sum(widths) + len(widths) - 1 - WIDTH
    for _ in range(excess if names else 0):
        widest = max(names, key=widths.__getitem__)
        if widths[widest] > LEAST_NAME_WIDTH:
            widths[widest] -= 1
    columns = Columns(
        *(
            Column(heading.title, width, is_number=heading.style not in ("name", "text"))
            for heading, width in zip(headings, widths, strict=True)
        )
    )
    return columns.header() + "".join(
        columns.row(*text) + "".join(paragraph(row[at].text, PROSE_INDENT) for at in prose)
        for text, row in zip(texts, sheet.rows, strict=True)
    )


def _text(cell: Cell) -> str:
    # In front, where it leaves the digits in line and is not cut off a long name.
    return OVERRIDE_MARK * cell.is_overridden + cell.text
