"""Logging in: a key is sent once, and a cookie then stands for it."""

import re
from http import HTTPStatus
from urllib.parse import parse_qs

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse

from plymill.cluster.ledger import keys
from plymill.model.errors import LimitError
from plymill_api.access import GUARD, LOGIN_COOKIE, require_own_page
from plymill_api.pages.rendering import page, page_router
from plymill_api.service import TheService

MAX_FORM_BYTES = 1024
# Browsers take a second slash or a backslash for the start of another host.
_OWN_PATH = re.compile(r"/(?!/)[!-\[\]-~]*")

router = page_router()


@router.get("/login")
def login_page(request: Request) -> HTMLResponse:
    return page(request, "login.html", is_refused=False)


@router.post("/login")
async def log_in(request: Request, service: TheService, next: str = "/") -> Response:
    require_own_page(request)
    token = await run_in_threadpool(keys.log_in, service.database, await _key(request))
    if token is None:
        return page(request, "login.html", HTTPStatus.FORBIDDEN, is_refused=True)
    answer = RedirectResponse(_own(next), HTTPStatus.SEE_OTHER)
    # Behind a proxy that ends TLS, only the browser knows the scheme.
    is_https = request.headers.get("origin", "").startswith("https://")
    answer.set_cookie(
        LOGIN_COOKIE, token, keys.LOGIN_SECONDS, secure=is_https, httponly=True, samesite="lax"
    )
    return answer


@router.get("/download", dependencies=[GUARD])
def download_page(request: Request, file: str, back: str = "/") -> HTMLResponse:
    """Start the download that a login came before."""
    start = {"Refresh": f"0; url={_own(file)}"}
    return page(request, "download.html", HTTPStatus.OK, start, file=_own(file), back=_own(back))


def _own(path: str) -> str:
    return path if _OWN_PATH.fullmatch(path) else "/"


async def _key(request: Request) -> str:
    """Anyone may send this form, so little of it is read."""
    form = b""
    async for chunk in request.stream():
        form += chunk
        if len(form) > MAX_FORM_BYTES:
            raise LimitError("That is far too long for a key.")
    return parse_qs(form.decode(errors="replace")).get("key", [""])[0].strip()


@router.post("/logout")
def log_out(request: Request, service: TheService) -> Response:
    require_own_page(request)
    keys.log_out(service.database, request.cookies.get(LOGIN_COOKIE, ""))
    answer = RedirectResponse("/", HTTPStatus.SEE_OTHER)
    answer.delete_cookie(LOGIN_COOKIE)
    return answer
