"""An event's report as one HTML file, which prints on A4 in black and white."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from jinja2 import Template
from markupsafe import Markup

from plymill.events.choices import TableName
from plymill.events.report import EventReport
from plymill.model.text import printable
from plymill.render.event.games import grave_faults
from plymill.render.event.sheet import Sheet
from plymill.render.event.tables import cautions, facts, provenance
from plymill.render.html.templating import asset, environment

#: Holds the macros in `event_tables.html`, and their styles in `event_tables.css`.
PACKAGE = "plymill.render.event"
LEADERS = 3
LABEL_CHARACTERS = 70


def as_html(report: EventReport, sheets: Iterable[Sheet]) -> str:
    soundness, shown = _standings_first(report, list(sheets))
    styles = [asset(name, PACKAGE) for name in ("event_tables.css", "event_print.css")]
    teams = [(each.rank, each.name, each.match_points) for each in report.teams[:LEADERS]]
    players = [(each.rank, each.name, each.points) for each in report.players[:LEADERS]]
    return _template().render(
        report=report,
        style=Markup("".join([*styles, *_page_labels(report.name, shown)])),
        facts=facts(report),
        cautions=cautions(report),
        soundness=soundness,
        leaders=teams or players,
        sheets=shown,
        provenance=provenance(report),
    )


def _standings_first(report: EventReport, sheets: list[Sheet]) -> tuple[str, list[Sheet]]:
    """Where the data is sound, a sentence says so, and mere notes give way to the standings."""
    names = [sheet.name for sheet in sheets]
    if grave_faults(report) or TableName.STANDINGS not in names or names[0] != TableName.FAULTS:
        return "", sheets
    faults, after = sheets[0], names.index(TableName.STANDINGS) + 1
    notes = [replace(faults, title="Notes on the data", lead="")] if faults.rows else []
    return faults.lead, [*sheets[1:after], *notes, *sheets[after:]]


@cache
def _template() -> Template:
    return environment(PACKAGE).get_template("event_file.html")


def _page_labels(event: str, sheets: Sequence[Sheet]) -> Iterator[str]:
    """Yield the styles that name the event, and a long table, on every printed page."""
    name = _css_text(event[:LABEL_CHARACTERS])
    yield f'@page {{ @bottom-left {{ content: "{name}"; }} }}\n'
    yield f':root {{ --event: "{name}"; }}\n'
    # The first stays with the heading, and a page of another name would part them.
    for sheet in sheets[1:]:
        if sheet.is_long:
            yield f"#{sheet.name} {{ page: {sheet.name}; }}\n"
            yield f'@page {sheet.name} {{ @bottom-left {{ content: "{name}: {sheet.title}"; }} }}\n'


def _css_text(text: str) -> str:
    return "".join(each if each.isalnum() else f"\\{ord(each):06x}" for each in printable(text))
