"""Each owner's rate limit, and the headers that say what is left of it and of their quota."""

import time
from contextlib import suppress
from functools import partial

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plymill.cluster.ledger import usage
from plymill.model.errors import QuotaError, UnavailableError
from plymill_api.access import Owner
from plymill_api.service import TheService

WINDOW_SECONDS = 60


def _throttle(request: Request, service: TheService, owner: Owner) -> None:
    allowance = usage.allowance_of(service.database, owner)
    if allowance.games_per_day is not None:
        request.state.games_left = partial(usage.read_games_left, service.database, owner)
    if (limit := allowance.requests_per_minute) is None:
        return
    window, passed = divmod(int(time.time()), WINDOW_SECONDS)
    try:
        requests = service.broker.count(f"requests:{owner}:{window}", WINDOW_SECONDS)
    except UnavailableError:
        # Games are accepted while Redis is down.
        return
    reset = WINDOW_SECONDS - passed
    request.state.rate_headers = {
        "RateLimit-Limit": str(limit),
        "RateLimit-Remaining": str(max(0, limit - requests)),
        "RateLimit-Reset": str(reset),
    }
    if requests > limit:
        error = QuotaError(f"You have made your {limit:,} requests of this minute.")
        error.retry_after = reset
        raise error


THROTTLE = Depends(_throttle)


class AllowanceHeaders:
    """Adds them to every answer, refusals and streams too, once the request has had its effect."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        state = scope.setdefault("state", {})

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(state.get("rate_headers", {}))
                if games_left := state.get("games_left"):
                    with suppress(UnavailableError):
                        headers["Quota-Remaining"] = str(await run_in_threadpool(games_left))
            await send(message)

        await self._app(scope, receive, with_headers)
