"""Games' reports as a stream of text, in any format."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from plymill.model.choices import Format
from plymill.model.record import Report
from plymill.render.games import render_table
from plymill.render.html.offline import render_html
from plymill.render.pgn import render_pgn
from plymill.render.spreadsheet import render_csv
from plymill.render.text import as_array, as_lines
from plymill.wording.language import DEFAULT_LANGUAGE
from plymill.wording.records import translated

MEDIA_TYPES: dict[Format, str] = {
    Format.TABLE: "text/plain; charset=utf-8",
    Format.NDJSON: "application/x-ndjson",
    Format.JSON: "application/json",
    Format.CSV: "text/csv; charset=utf-8",
    Format.PGN: "application/x-chess-pgn; charset=utf-8",
    Format.HTML: "text/html; charset=utf-8",
}


def render(
    reports: Iterable[Report],
    format: Format,
    *,
    per_move: bool = False,
    language: str = DEFAULT_LANGUAGE,
) -> Iterator[str]:
    """Yield the text of *reports*, a game at a time. *per_move* concerns CSV and tables."""
    reports = (replace(each, record=translated(each.record, language)) for each in reports)
    records = (report.record for report in reports)
    match format:
        case Format.TABLE:
            return render_table(records, per_move=per_move, language=language)
        case Format.NDJSON:
            return as_lines(record.model_dump_json() for record in records)
        case Format.JSON:
            return as_array(record.model_dump_json() for record in records)
        case Format.CSV:
            return render_csv(records, per_move=per_move)
        case Format.PGN:
            return render_pgn(reports)
        case Format.HTML:
            return render_html(records, language)
