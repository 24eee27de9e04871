"""The chief arbiter's copies: the screening in an event's formats. No public report holds it."""

from plymill.events.choices import EventFormat
from plymill.events.screening.report import Screening
from plymill.render.event.formats import zipped
from plymill.render.json_text import as_lines
from plymill.render.screening.page import screening_html
from plymill.render.screening.spreadsheet import screening_csv
from plymill.render.screening.table import screening_table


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
