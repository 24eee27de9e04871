"""An event's report as one HTML file, which prints on A4 in black and white."""

from collections.abc import Iterable
from functools import cache

from jinja2 import Template
from markupsafe import Markup

from plymill.events.report import EventReport
from plymill.render.event.sheet import Sheet
from plymill.render.event.tables import cautions, facts, provenance
from plymill.render.html.templating import asset, environment
from plymill.render.printable import printable

#: Holds the macros in `event_tables.html`, and their styles in `event_tables.css`.
PACKAGE = "plymill.render.event"
LEADERS = 3


def as_html(report: EventReport, sheets: Iterable[Sheet]) -> str:
    styles = [asset(name, PACKAGE) for name in ("event_tables.css", "event_print.css")]
    footer = f'@page {{ @bottom-left {{ content: "{_css_text(report.name)}"; }} }}'
    leaders = [(each.rank, each.name, each.match_points) for each in report.teams[:LEADERS]] or [
        (each.rank, each.name, each.points) for each in report.players[:LEADERS]
    ]
    return _template().render(
        report=report,
        style=Markup("".join([*styles, footer])),
        facts=facts(report),
        cautions=cautions(report),
        leaders=leaders,
        sheets=list(sheets),
        provenance=provenance(report),
    )


@cache
def _template() -> Template:
    return environment(PACKAGE).get_template("event_file.html")


def _css_text(text: str) -> str:
    return "".join(each if each.isalnum() else f"\\{ord(each):06x}" for each in printable(text))
