"""An error, as a browser is told of it."""

from collections.abc import Mapping
from http import HTTPStatus
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from plymill_api.pages.rendering import page


def error_page(request: Request, status: int, detail: str, headers: Mapping[str, str]) -> Response:
    if status == HTTPStatus.UNAUTHORIZED and "authorization" not in request.headers:
        path, query = quote(request.scope["path"]), request.scope["query_string"].decode("latin-1")
        wanted = urlencode({"next": f"{path}?{query}" if query else path})
        return RedirectResponse(f"/login?{wanted}", HTTPStatus.SEE_OTHER)
    title = HTTPStatus(status).phrase
    return page(request, "error.html", status, headers, status=status, title=title, detail=detail)
