"""What all pages share: their router, their queries' base class, their templates and headers."""

from collections.abc import Mapping
from datetime import datetime
from functools import cache
from hashlib import sha256
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from markupsafe import Markup
from pydantic import BaseModel, model_validator

from plymill.model.notation import LABELS
from plymill.model.text import printable
from plymill.render.event import screening_words
from plymill.render.event.screening import diagram_of
from plymill.render.html.figures import NO_FIGURE
from plymill.render.html.templating import asset, environment, script, stylesheet
from plymill.render.text import halves

PACKAGE = "plymill_api.pages"
TAG = "pages"
FILE_TAG = "files"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class PageQuery(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """A form sends its empty fields too."""
        return {name: value for name, value in fields.items() if str(value).strip()}

    def link(self, **changes: object) -> str:
        """Return this query with *changes*, leaving out what goes without saying."""
        changed = self.model_copy(update=changes).model_dump(exclude_defaults=True)
        return f"?{urlencode(changed)}"


def page_router(*tags: str) -> APIRouter:
    return APIRouter(include_in_schema=False, tags=[TAG, *tags])


def wants_page(request: Request) -> bool:
    """Say whether an error should be told as a page."""
    if request.scope["path"].startswith("/v1/"):
        return _is_followed_link(request)
    if route := request.scope.get("route"):
        return TAG in getattr(route, "tags", ())
    return "text/html" in request.headers.get("accept", "")


def _is_followed_link(request: Request) -> bool:
    """`Accept` would not tell, since some HTTP libraries ask for HTML by default."""
    if request.method != "GET" or "authorization" in request.headers:
        return False
    if mode := request.headers.get("sec-fetch-mode"):
        return mode == "navigate"
    # Over plain HTTP, a browser marks a navigation by this alone.
    return "upgrade-insecure-requests" in request.headers


def page(
    request: Request,
    template: str,
    status: int = HTTPStatus.OK,
    headers: Mapping[str, str] | None = None,
    /,
    **values: object,
) -> HTMLResponse:
    text = _templates.get_template(template).render(
        key_name=getattr(request.state, "key_name", None), **values
    )
    return HTMLResponse(text, status, {**HEADERS, **(headers or {})})


def controls() -> Any:
    """Return the macros of `controls.html` as functions."""
    return _templates.get_template("controls.html").module


def compile_templates() -> None:
    for name in _templates.list_templates():
        _templates.get_template(name)


@cache
def assets() -> dict[str, tuple[str, str]]:
    """Return the media type and the text of each file that pages load."""
    styles = (
        stylesheet(),
        asset("screening.css"),
        *(asset(name, PACKAGE) for name in ("pages.css", "events.css")),
    )
    return {
        "plymill.css": ("text/css", "".join(styles)),
        "game.js": ("text/javascript", script("game.js")),
        "puzzles.js": ("text/javascript", script("puzzles.js")),
        "pages.js": ("text/javascript", asset("pages.js", PACKAGE)),
        "reference.css": ("text/css", asset("reference.css", PACKAGE)),
        "reference.js": ("text/javascript", asset("reference.js", PACKAGE)),
        "icon.svg": ("image/svg+xml", asset("icon.svg", PACKAGE)),
    }


@cache
def _asset_address(name: str) -> str:
    """The address changes with the file, so a browser may keep it for good."""
    return f"/assets/{name}?{sha256(assets()[name][1].encode()).hexdigest()[:12]}"


def duration(seconds: float) -> str:
    """Return a forecast, no more exactly than it can be made.

    >>> duration(3), duration(170), duration(7500)
    ('5 s', '3 min', '2 h 5 min')
    """
    if seconds < 55:
        return f"{5 * int(seconds // 5 + 1)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min" if hours else f"{minutes} min"


def local_time(when: datetime) -> Markup:
    """`pages.js` puts the time into the reader's time zone."""
    text = Markup('<time datetime="{}">{:%d %b %Y, %H:%M} UTC</time>')
    return text.format(when.isoformat(timespec="seconds"), when)


def _with_code(message: str) -> Markup:
    """Messages quote commands in backticks."""
    parts = enumerate(printable(message).split("`"))
    return Markup().join(Markup("<code>{}</code>" if n % 2 else "{}").format(p) for n, p in parts)


_templates = environment(PACKAGE)
_templates.globals |= {
    "asset": _asset_address,
    "words": screening_words,
    "diagram_of": diagram_of,
    "LABELS": LABELS,
}
_templates.filters |= {
    "duration": duration,
    "halves": halves,
    "time": local_time,
    "signed": lambda value, decimals=0: NO_FIGURE if value is None else f"{value:+.{decimals}f}",
    "titled": lambda names: [(name, name.replace("-", " ").capitalize()) for name in names],
    "with_code": _with_code,
}


def error_page(request: Request, status: int, detail: str, headers: Mapping[str, str]) -> Response:
    if status == HTTPStatus.UNAUTHORIZED and "authorization" not in request.headers:
        wanted = urlencode({"next": _after_login(request)})
        return RedirectResponse(f"/login?{wanted}", HTTPStatus.SEE_OTHER)
    title = HTTPStatus(status).phrase
    return page(request, "error.html", status, headers, status=status, title=title, detail=detail)


def _after_login(request: Request) -> str:
    """A file goes by way of a page, since saving it would leave the login form on the screen."""
    path, query = quote(request.scope["path"]), request.scope["query_string"].decode("latin-1")
    wanted = f"{path}?{query}" if query else path
    tags = getattr(request.scope.get("route"), "tags", ())
    if TAG in tags and FILE_TAG not in tags and "format" not in request.query_params:
        return wanted
    origin = f"://{request.headers.get('host')}/"
    _, _, back = request.headers.get("referer", "").partition(origin)
    return f"/download?{urlencode({'file': wanted, 'back': f'/{back}'})}"
