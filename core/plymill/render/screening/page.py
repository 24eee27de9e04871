"""The screening as HTML: a part for a page, or a whole file. Neither needs a script."""

from collections.abc import Callable
from functools import cache
from typing import Any

from markupsafe import Markup

from plymill.render.html.templating import asset, environment
from plymill.render.screening import words
from plymill.screening.report import Screening

PACKAGE = "plymill.render.screening"


def screening_style() -> str:
    """Return the rules that the part needs on top of the pages' own."""
    return asset("screening.css", PACKAGE)


def screening_part(screening: Screening, game_url: Callable[[int], str] | None = None) -> Markup:
    """Return all but the title. Given a *game_url* for a record's index, games are links."""
    return Markup(_parts().report(screening, game_url))


def screening_html(screening: Screening, event: str) -> str:
    """Return a file that needs nothing else, and prints on A4."""
    style = asset("base.css") + screening_style()
    return str(_parts().whole_file(screening, event, Markup(style)))


@cache
def _parts() -> Any:
    return environment(PACKAGE).get_template("screening.html", globals={"words": words}).module
