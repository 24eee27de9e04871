"""Games as one file that needs nothing else. Several games get a list to choose from."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import chain, islice

from markupsafe import Markup

from plymill.model.record import Record
from plymill.render.html.templating import asset, macros, stylesheet
from plymill.render.html.view import GameView, Heading

# A view takes about 40 kB. Later games are listed with their figures alone.
MAX_VIEWS = 500


def render_html(records: Iterable[Record]) -> Iterator[str]:
    records = iter(records)
    first = list(islice(records, 2))
    parts = macros("offline.html")
    style, script = stylesheet(), asset("game.js")
    policy = (
        f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    title = Heading(first[0]).title if len(first) == 1 else "Games"
    yield str(parts.top(title, policy, Markup(style)))
    if len(first) == 1:
        yield str(parts.only_game(GameView(first[0])))
    else:
        yield str(parts.list_top())
        count = 0
        for count, record in enumerate(chain(first, records), 1):
            view = GameView(record) if count <= MAX_VIEWS else None
            yield str(parts.list_row(count, Heading(record), view))
        yield str(parts.list_bottom(count, MAX_VIEWS))
    yield str(parts.bottom(Markup(script)))


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
