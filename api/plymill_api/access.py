"""Who is asking, and whether they may."""

from http import HTTPStatus
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from plymill.cluster.ledger import keys
from plymill.cluster.listening import is_loopback
from plymill_api.service import TheService

LOGIN_COOKIE = "plymill_login"
_SEND_A_KEY = (
    "Send an API key, as `Authorization: Bearer KEY`. "
    "plymill's commands take it from PLYMILL_API_KEY."
)
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip")

_bearer = HTTPBearer(auto_error=False, description="A key from `plymill keys create`.")


def _owner(
    request: Request,
    service: TheService,
    credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
) -> str:
    if "authorization" in request.headers:
        if credentials and (owner := keys.owner_of(service.database, credentials.credentials)):
            return owner
        raise _unauthorised(
            "This key is unknown, or has been revoked." if credentials else _SEND_A_KEY
        )
    token = request.cookies.get(LOGIN_COOKIE)
    if login := token and keys.login_of(service.database, token):
        if request.method != "GET":
            require_own_page(request)
        request.state.key_name = login.key_name
        return login.owner
    is_proxied = any(name.startswith(_PROXY_HEADERS) for name in request.headers)
    if not service.allows_keyless or is_proxied or keys.any_made(service.database):
        raise _unauthorised(_SEND_A_KEY)
    _refuse_foreign_pages(request)
    return keys.KEYLESS


def _unauthorised(detail: str) -> HTTPException:
    return HTTPException(HTTPStatus.UNAUTHORIZED, detail, {"WWW-Authenticate": "Bearer"})


def require_own_page(request: Request) -> None:
    """Refuse what another site's page makes a browser send, which would carry our cookie.

    No page can forge these headers. Over plain HTTP a browser sends `Origin` alone.
    """
    if site := request.headers.get("sec-fetch-site"):
        is_ours = site == "same-origin"
    else:
        host = request.headers.get("host")
        is_ours = request.headers.get("origin") in (f"http://{host}", f"https://{host}")
    if not is_ours:
        raise HTTPException(HTTPStatus.FORBIDDEN, "Only this server's own pages may send this.")


def _refuse_foreign_pages(request: Request) -> None:
    """Keep out web pages that use this machine's browser, directly or by rebinding their name."""
    host = request.headers.get("host", "")
    try:
        is_ours = is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        is_ours = False
    if not is_ours:
        raise HTTPException(HTTPStatus.FORBIDDEN, "Without a key, the Host must be a loopback one.")
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        raise HTTPException(HTTPStatus.FORBIDDEN, "Without a key, no other Origin is served.")


#: For a whole router, so that no route is open because it has no use for its owner.
GUARD = Depends(_owner)
Owner = Annotated[str, GUARD]
