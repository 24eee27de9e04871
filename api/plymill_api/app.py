"""The API role."""

import gc
import logging
import time
from http import HTTPMethod, HTTPStatus
from importlib.metadata import version
from typing import Any

import chess
import uvicorn
from fastapi import FastAPI
from fastapi.middleware.gzip import GZipMiddleware
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plymill.cluster.broker import Broker
from plymill.cluster.ledger import keys
from plymill.cluster.ledger.database import Database
from plymill.cluster.listening import is_loopback, listen
from plymill.model.errors import SetupError
from plymill.reading.limits import Limits
from plymill.scoring.book import is_book
from plymill.settings import Policy, Settings, load
from plymill_api.access import GUARD, needed_scope
from plymill_api.pages.rendering import compile_templates
from plymill_api.pages.site import add_pages
from plymill_api.problems import answer_errors_as_problems, documented
from plymill_api.routes import (
    batches,
    events,
    feed,
    games,
    health,
    links,
    members,
    openings,
    players,
    positions,
    puzzles,
    ratings,
    score,
    usage,
    webhooks,
)
from plymill_api.service import Service
from plymill_api.throttle import THROTTLE, AllowanceHeaders

#: The modules whose routes are served under `/v1`.
V1 = (
    *(batches, players, games, members, links, score, positions, puzzles, openings, events),
    *(ratings, usage, webhooks, feed),
)
# Waking an aggregator only saves it a second, and is not worth a longer wait.
WAKE_SECONDS = 0.5
DRAIN_SECONDS = 20
COMPRESSED_BYTES = 2_000
# Records shrink to a fifth at this level. The highest saves little more, at several times the CPU.
COMPRESSION = 3
# At Python's 700, reading a big event's report spends most of its time looking for garbage.
OBJECTS_BETWEEN_COLLECTIONS = 100_000

log = logging.getLogger(__name__)


class Metering:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._requests = Counter(
            "plymill_api_requests", "Requests.", ["method", "route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "plymill_api_request_seconds", "Time to answer.", ["route"], registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        status, started = HTTPStatus.INTERNAL_SERVER_ERROR.value, time.monotonic()

        async def watched(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, watched)
        finally:
            # Labels come from fixed sets, so that no caller can make them grow.
            route = getattr(scope.get("route"), "name", "unknown")
            method = scope["method"] if scope.get("method") in HTTPMethod.__members__ else "other"
            self._requests.labels(method, route, status).inc()
            self._seconds.labels(route).observe(time.monotonic() - started)


class Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Add the scope that each route needs."""
        document = super().openapi()
        for methods in document["paths"].values():
            for method, operation in methods.items():
                for needs in operation.get("security", ()):
                    needs["HTTPBearer"] = [needed_scope(method.upper(), operation["tags"]).value]
        return document


def create_app(service: Service) -> FastAPI:
    app = Api(
        title="plymill",
        summary="Chess analysis in bulk.",
        version=version("plymill"),
        # Their pages load scripts from elsewhere.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.state.registry = CollectorRegistry()
    ProcessCollector(registry=app.state.registry)
    app.add_middleware(AllowanceHeaders)
    app.add_middleware(GZipMiddleware, COMPRESSED_BYTES, compresslevel=COMPRESSION)
    app.add_middleware(Metering, registry=app.state.registry)
    answer_errors_as_problems(app)
    refusals = documented(401, 403, 422, 429, 503)
    for routes in V1:
        app.include_router(
            routes.router, prefix="/v1", dependencies=[GUARD, THROTTLE], responses=refusals
        )
    app.include_router(health.router)
    add_pages(app)
    return app


def _warm_up() -> None:
    """Spare the first requests the second that the opening book and the templates take."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    is_book(chess.Board())
    compile_templates()


def serve(settings: Settings, database: Database, host: str, port: int) -> None:
    policy = load(Policy)
    allows_keyless = is_loopback(host) and not policy.require_key
    if not allows_keyless and all(key.state != "active" for key in keys.all_keys(database)):
        raise SetupError(
            f"A server on {host} needs API keys here, and there is none. "
            "Make one with `plymill keys create NAME`."
        )
    broker = Broker(settings.required_redis_url(), WAKE_SECONDS)
    service = Service(
        database,
        broker,
        load(Limits),
        policy,
        allows_keyless,
        settings.flower_url,
        settings.syzygy,
    )
    config = uvicorn.Config(
        create_app(service),
        lifespan="off",
        log_config=None,
        # Queries can hold a webhook's address, and with it a secret.
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    _warm_up()
    with listen(host, port, "--port") as socket:
        log.info("Listening on http://%s:%s", host, socket.getsockname()[1])
        uvicorn.Server(config).run([socket])
