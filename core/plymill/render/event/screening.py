"""The chief arbiter's copies: the screening in an event's formats. No public report holds it."""

import json

from plymill.events.choices import EventFormat
from plymill.events.report import EventReport
from plymill.render.event.formats import zipped
from plymill.render.json_text import as_lines
from plymill.render.screening.page import screening_html
from plymill.render.screening.spreadsheet import screening_csv
from plymill.render.screening.table import screening_table
from plymill.screening.report import Screening


def render_screening(screening: Screening, event_name: str, format: EventFormat) -> bytes:
    match format:
        case EventFormat.TABLE:
            return "".join(screening_table(screening)).encode()
        case EventFormat.JSON:
            return "".join(as_lines([screening.model_dump_json()])).encode()
        case EventFormat.CSV:
            return "".join(screening_csv(screening)).encode()
        case EventFormat.HTML:
            return screening_html(screening, event_name).encode()
        case EventFormat.ZIP:
            players = render_screening(screening, event_name, EventFormat.CSV)
            moves = "".join(screening_csv(screening, per_move=True)).encode()
            return zipped({"screening.csv": players, "screened-moves.csv": moves})


def screened_json(report: EventReport, screening: Screening) -> bytes:
    """Return the report with each player's screening, and the rest of that beside them."""
    whole, rows = report.model_dump(mode="json"), screening.rows_by_key()
    for player in whole["players"]:
        row = rows.get(player["id"])
        player["screening"] = row and row.model_dump(mode="json", exclude={"key", "name", "rating"})
    whole["screening"] = screening.model_dump(mode="json", exclude={"rows"})
    text = json.dumps(whole, ensure_ascii=False, separators=(",", ":"))
    return "".join(as_lines([text])).encode()
