"""The screening as an HTML file. The served page shares its macros and styles."""

from functools import cache
from typing import Any

from markupsafe import Markup

from plymill.events.screening.report import Screening
from plymill.render.html.templating import asset, environment
from plymill.render.screening import words

PACKAGE = "plymill.render.screening"


def screening_style() -> str:
    """Return the rules that a screening needs on top of the pages' own."""
    return asset("screening.css", PACKAGE)


def screening_html(screening: Screening, event: str) -> str:
    """Return a file that needs nothing else, and prints on A4."""
    style = asset("base.css") + screening_style()
    return str(_parts().whole_file(screening, event, Markup(style)))


@cache
def _parts() -> Any:
    return environment(PACKAGE).get_template("screening.html", globals={"words": words}).module
