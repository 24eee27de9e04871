"""Sets of stored openings, as a table."""

from collections.abc import Iterator, Sequence

from plymill.model.openings import SetSummary
from plymill.model.text import counted
from plymill.render.table import Column, Row, Table

_COLUMNS = [
    Column("Name", style="text"),
    Column("Positions", 9),
    Column("Search", 16, "text"),
    Column("Digest", 16, "text"),
    Column("Engine", 18, "text"),
]


def sets_table(summaries: Sequence[SetSummary]) -> Iterator[str]:
    return Table(_COLUMNS, map(_row, summaries), indent=2).text()


def _row(summary: SetSummary) -> Row:
    row = [summary.name, "", "", "", ""]
    if held := summary.contents:
        row[1:] = f"{held.positions:,}", held.preset, held.digest, held.engine.partition(" (")[0]
    if build := summary.build:
        done = f"{build.searched:,} of {counted(build.positions, 'position')}"
        row.append(f"Being built: {done}. {build.stalled or ''}")
    if summary.error:
        row.append(f"Failed: {summary.error}")
    return row
