"""An event's heading, tables and changes in a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from plymill.events.report import Change, EventReport
from plymill.render.columns import list_item, paragraph
from plymill.render.event.tables import cautions, facts
from plymill.render.table import Table


def heading(report: EventReport) -> str:
    return "".join(map(paragraph, (report.name, ", ".join(facts(report)) + ".", *cautions(report))))


def as_text(tables: Iterable[Table]) -> Iterator[str]:
    for table in tables:
        lead, notes = paragraph(table.lead), "".join(map(paragraph, table.notes))
        yield f"\n{table.title}\n{lead}{''.join(table.text())}{notes}"


def changes_text(changes: Sequence[Change]) -> str:
    """Return a line for each game, player, team or fault that has changed."""
    lines = (
        f"{name}: {'; '.join(map(_change, own))}"
        for (_, name), own in groupby(changes, lambda change: (change.subject, change.name))
    )
    return "\nWhat has changed\n" + ("".join(map(list_item, lines)) or "Nothing.\n")


def _change(change: Change) -> str:
    if change.subject == "fault":
        return change.after or f"no longer holds: {change.before}"
    if change.what in ("added", "removed"):
        return f"{change.what} ({change.before or change.after})"
    return f"{change.what.replace('_', ' ')} {change.before or 'none'} → {change.after or 'none'}"
