"""The one way out for an event's report, in any format."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import astuple

from plymill.events.choices import EventFormat, TableName
from plymill.events.overrides import COLUMNS, Override
from plymill.events.report import EventReport
from plymill.model.errors import InputError
from plymill.render.columns import paragraph
from plymill.render.event.page import as_html
from plymill.render.event.sheet import Medium, Sheet
from plymill.render.event.tables import provenance, sheet_of, usual_tables
from plymill.render.event.text import as_text, heading
from plymill.render.json_text import as_lines
from plymill.render.spreadsheet import csv_header, csv_rows

MEDIA_TYPES = {
    EventFormat.TABLE: "text/plain; charset=utf-8",
    EventFormat.JSON: "application/json",
    EventFormat.CSV: "text/csv; charset=utf-8",
    EventFormat.HTML: "text/html; charset=utf-8",
    EventFormat.ZIP: "application/zip",
}
_MEDIA: dict[EventFormat, Medium] = {
    EventFormat.TABLE: "terminal",
    EventFormat.HTML: "page",
    EventFormat.ZIP: "csv",
}


def check_tables(format: EventFormat, tables: Sequence[TableName]) -> None:
    if format == EventFormat.CSV and len(set(tables)) > 1:
        raise InputError("A CSV file holds one table. The format zip holds several.")
    if format == EventFormat.JSON and tables:
        raise InputError("JSON holds the whole report, so no table can be chosen.")


def render_event(
    report: EventReport, format: EventFormat, tables: Sequence[TableName] = ()
) -> bytes:
    """Return the public report: *tables*, or else all that apply, or for CSV the standings."""
    check_tables(format, tables)
    if format == EventFormat.JSON:
        return "".join(as_lines([report.model_dump_json()])).encode()
    if format == EventFormat.CSV:
        return _as_csv(sheet_of(report, tables[0] if tables else TableName.STANDINGS, "csv"))
    medium = _MEDIA[format]
    names = dict.fromkeys(tables or usual_tables(report, medium))
    sheets = (sheet_of(report, name, medium) for name in names)
    if format == EventFormat.ZIP:
        return zipped({f"{sheet.name}.csv": _as_csv(sheet) for sheet in sheets})
    if format == EventFormat.HTML:
        return as_html(report, sheets).encode()
    return "".join(
        [heading(report), *as_text(sheets), "\n", paragraph(provenance(report))]
    ).encode()


def write_overrides(overrides: list[Override]) -> str:
    return csv_header(COLUMNS) + csv_rows(map(astuple, overrides))


def _as_csv(sheet: Sheet) -> bytes:
    keys = [heading.key for heading in sheet.headings]
    rows = (
        [
            *(cell.value for cell in row),
            " ".join(key for key, cell in zip(keys, row, strict=True) if cell.is_overridden),
        ]
        for row in sheet.rows
    )
    return (csv_header([*keys, "overridden"]) + csv_rows(rows)).encode()


def zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            # With no date of its own, a member is the same in every run.
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
