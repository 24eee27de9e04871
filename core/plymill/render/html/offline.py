"""Games, or puzzles, as one file that needs nothing else. Several games get a list."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import chain, islice

from markupsafe import Markup

from plymill.model.record import Record
from plymill.render.html.profile import ProfileView
from plymill.render.html.puzzle_view import PuzzleView
from plymill.render.html.templating import macros, script, stylesheet
from plymill.render.html.view import GameView, Heading

# A view takes about 60 kB. Later games are listed with their figures alone.
MAX_VIEWS = 500


def render_html(records: Iterable[Record], language: str) -> Iterator[str]:
    records = iter(records)
    first = list(islice(records, 2))
    parts = macros("offline.html")
    code = script("game.js")
    yield _top(Heading(first[0]).title if len(first) == 1 else "Games", code)
    if len(first) == 1:
        yield str(parts.only_game(GameView(first[0], language)))
    else:
        yield str(parts.list_top())
        count = 0
        for count, record in enumerate(chain(first, records), 1):
            view = GameView(record, language) if count <= MAX_VIEWS else None
            yield str(parts.list_row(count, Heading(record), view))
        yield str(parts.list_bottom(count, MAX_VIEWS))
    yield str(parts.bottom(Markup(code)))


def render_puzzle_file(views: Sequence[PuzzleView]) -> Iterator[str]:
    parts, code = macros("offline.html"), script("puzzles.js")
    yield _top("Puzzles", code)
    yield str(parts.puzzles(views))
    yield str(parts.bottom(Markup(code)))


def render_profile_file(view: ProfileView) -> Iterator[str]:
    yield _top(view.profile.player, "")
    yield str(macros("profile_view.html").profile_view(view))
    yield str(macros("offline.html").bottom(""))


def _top(title: str, code: str) -> str:
    style = stylesheet()
    policy = (
        f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(code)}; "
        "base-uri 'none'; form-action 'none'"
    )
    return str(macros("offline.html").top(title, policy, Markup(style)))


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
