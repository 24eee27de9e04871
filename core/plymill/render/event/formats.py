"""An event's report in any format."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from markupsafe import Markup

from plymill.events.choices import EventFormat, TableName
from plymill.events.overrides import COLUMNS, Override
from plymill.events.report import Change, EventReport, Player
from plymill.model.errors import InputError
from plymill.model.text import printable
from plymill.render.event.games import grave_faults
from plymill.render.event.tables import (
    cautions,
    facts,
    provenance,
    table_of,
    tables_of,
    usual_tables,
)
from plymill.render.event.trf import section_trfs, write_trf
from plymill.render.html.templating import asset, environment
from plymill.render.table import Column, Medium, Table
from plymill.render.text import as_lines, list_item, paragraph

MEDIA_TYPES = {
    EventFormat.TABLE: "text/plain; charset=utf-8",
    EventFormat.JSON: "application/json",
    EventFormat.CSV: "text/csv; charset=utf-8",
    EventFormat.HTML: "text/html; charset=utf-8",
    EventFormat.ZIP: "application/zip",
    EventFormat.TRF: "text/plain; charset=utf-8",
}
_MEDIA: dict[EventFormat, Medium] = {
    EventFormat.TABLE: "terminal",
    EventFormat.HTML: "page",
    EventFormat.ZIP: "csv",
}
LEADERS = 3
# Across A4, upright and on its side.
MOST_UPRIGHT_COLUMNS, MOST_COLUMNS_AT_FULL_SIZE = 20, 27
LABEL_CHARACTERS = 70


def check_tables(format: EventFormat, tables: Sequence[TableName]) -> None:
    if format == EventFormat.CSV and len(set(tables)) > 1:
        raise InputError("A CSV file holds one table. The format zip holds several.")
    if format in (EventFormat.JSON, EventFormat.TRF) and tables:
        raise InputError(f"{format.upper()} holds the whole report, so no table can be chosen.")


def render_event(
    report: EventReport, format: EventFormat, tables: Sequence[TableName] = ()
) -> bytes:
    """Return the public report: *tables*, or else all that apply, or for CSV the standings."""
    check_tables(format, tables)
    if format == EventFormat.JSON:
        return "".join(as_lines([report.model_dump_json()])).encode()
    if format == EventFormat.TRF:
        return write_trf(report).encode()
    if format == EventFormat.CSV:
        return as_csv(table_of(report, tables[0] if tables else TableName.STANDINGS, "csv"))
    medium = _MEDIA[format]
    names = dict.fromkeys(tables or usual_tables(report, medium))
    if format == EventFormat.ZIP:
        sheets = {f"{name}.csv": as_csv(table_of(report, name, medium)) for name in names}
        return zipped(sheets | section_trfs(report))
    chosen = [table for name in names for table in tables_of(report, name, medium)]
    if format == EventFormat.HTML:
        return _as_html(report, chosen).encode()
    return "".join(
        [heading(report), *as_text(chosen), "\n", paragraph(provenance(report))]
    ).encode()


def write_overrides(overrides: list[Override]) -> str:
    return "".join(Table([*map(Column, COLUMNS)], (each.cells for each in overrides)).csv())


def as_csv(table: Table) -> bytes:
    return "".join(table.csv()).encode()


def zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            # With no date of its own, a member is the same in every run.
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _as_html(report: EventReport, tables: list[Table]) -> str:
    """Return one file, which prints on A4 in black and white."""
    soundness, shown = _standings_first(report, tables)
    styles = map(asset, ("table.css", "event_print.css"))
    is_alone = len({table.name for table in tables}) == 1
    return (
        environment()
        .get_template("event_file.html")
        .render(
            report=report,
            style=Markup("".join([*styles, *_page_labels(report.name, shown)])),
            facts=facts(report),
            cautions=cautions(report),
            soundness=soundness,
            leaders=[] if is_alone else _leaders(report),
            is_alone=is_alone,
            tables=shown,
            provenance=provenance(report),
        )
    )


def _leaders(report: EventReport) -> list[tuple[int, str, str]]:
    """Return the first three or, in an event of sections, each one's first."""
    leaders = []
    names: list[str | None] = [each.name for each in report.sections]
    for name in names or [None]:
        part = report.of_section(name)
        first = [
            each for each in part.teams or part.players if each.rank <= (1 if name else LEADERS)
        ]
        # Nobody is singled out from a place that many share.
        if len(first) > LEADERS + 1:
            first = [each for each in first if each.rank < first[-1].rank]
        for each in first:
            if isinstance(each, Player):
                points, unit = each.points, "point"
            elif part.ranking.is_by_game_points:
                points, unit = each.game_points, "game point"
            else:
                points, unit = each.match_points, "match point"
            score = "" if part.bracket else f"{points:g} {unit}{'s' * (points != 1)}"
            leaders.append((each.rank, each.name, ", ".join(filter(None, (name, score)))))
    return leaders


def _standings_first(report: EventReport, tables: list[Table]) -> tuple[str, list[Table]]:
    """Where the data is sound, a sentence says so, and mere notes give way to the standings."""
    names = [table.name for table in tables]
    if grave_faults(report) or TableName.STANDINGS not in names or names[0] != TableName.FAULTS:
        return "", tables
    faults, after = tables[0], len(names) - names[::-1].index(TableName.STANDINGS)
    notes = [replace(faults, title="Notes on the data", lead="")] if faults.rows else []
    return faults.lead, [*tables[1:after], *notes, *tables[after:]]


def _page_labels(event: str, tables: Sequence[Table]) -> Iterator[str]:
    """Yield the styles that name the event, and a long table, on every printed page."""
    name = _css_text(event[:LABEL_CHARACTERS])
    yield f'@page {{ @bottom-left {{ content: "{name}"; }} }}\n'
    yield f':root {{ --event: "{name}"; }}\n'
    for place, table in enumerate(tables):
        is_wide = len(table.columns) > MOST_UPRIGHT_COLUMNS
        size = "size: A4 landscape; " * is_wide
        if is_wide:
            scale = min(1, MOST_COLUMNS_AT_FULL_SIZE / len(table.columns))
            yield f"@media print {{ #{table.anchor} table {{ zoom: {scale:.2f}; }} }}\n"
        # Not the first table: a named page begins a new one, which would part it from the heading.
        if is_wide or (place and table.is_long):
            label = f'@bottom-left {{ content: "{name}: {_css_text(table.title)}"; }}'
            around = [f"body:has(#{table.anchor} :checked) :is(header, footer)"]
            around += ["header"] * (not place) + ["footer"] * (table is tables[-1])
            yield f"#{table.anchor}, {', '.join(around)} {{ page: {table.anchor}; }}\n"
            yield f"@page {table.anchor} {{ {size}{label} }}\n"


def _css_text(text: str) -> str:
    return "".join(each if each.isalnum() else f"\\{ord(each):06x}" for each in printable(text))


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
