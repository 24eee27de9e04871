"""Who is asking, and whether they may."""

from collections.abc import Collection
from http import HTTPStatus
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from plymill.cluster.ledger import keys
from plymill.cluster.ledger.keys import Caller, Scope
from plymill.cluster.listening import is_loopback
from plymill_api.service import Service, TheService

LOGIN_COOKIE = "plymill_login"
#: Routes with this tag need `manage` even to read. Those with the others change nothing by a POST.
MANAGED_TAG = "webhooks"
_READING_TAGS = {"scoring", "links"}
_SEND_A_KEY = (
    "Send an API key, as `Authorization: Bearer KEY`. "
    "plymill's commands take it from PLYMILL_API_KEY."
)
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip")

_bearer = HTTPBearer(auto_error=False, description="A key from `plymill keys create`.")


def needed_scope(method: str, tags: Collection[object]) -> Scope:
    """Return what a key needs for a route."""
    if method == "DELETE" or MANAGED_TAG in tags:
        return Scope.MANAGE
    return Scope.READ if method == "GET" or _READING_TAGS & set(tags) else Scope.SUBMIT


def _allowed_caller(
    request: Request,
    service: TheService,
    credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
) -> Caller:
    caller = _caller(request, service, credentials)
    if (scope := needed_scope(request.method, request.scope["route"].tags)) not in caller.scopes:
        raise HTTPException(HTTPStatus.FORBIDDEN, f"This needs a key with the scope `{scope}`.")
    return caller


def _caller(
    request: Request, service: Service, credentials: HTTPAuthorizationCredentials | None
) -> Caller:
    if "authorization" in request.headers:
        if credentials and (caller := keys.caller_with(service.database, credentials.credentials)):
            return caller
        raise _unauthorised(
            "This key is unknown, has expired or has been revoked." if credentials else _SEND_A_KEY
        )
    token = request.cookies.get(LOGIN_COOKIE)
    if login := token and keys.login_of(service.database, token):
        if request.method != "GET":
            require_own_page(request)
        request.state.key_name = login.key_name
        return login
    is_proxied = any(name.startswith(_PROXY_HEADERS) for name in request.headers)
    if not service.allows_keyless or is_proxied or keys.any_made(service.database):
        raise _unauthorised(_SEND_A_KEY)
    _refuse_foreign_pages(request)
    return Caller()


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
GUARD = Depends(_allowed_caller)
TheCaller = Annotated[Caller, GUARD]


async def _owner(caller: TheCaller) -> str:
    return caller.owner


async def _may_submit(caller: TheCaller) -> bool:
    return Scope.SUBMIT in caller.scopes


Owner = Annotated[str, Depends(_owner)]
MaySubmit = Annotated[bool, Depends(_may_submit)]
