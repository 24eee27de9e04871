"""For load balancers and Prometheus. These need no key, and tell nothing of any game."""

from typing import Literal

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel, Field

from plymill.cluster.ledger import cluster
from plymill_api.problems import documented
from plymill_api.service import TheService

router = APIRouter(tags=["health"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Readiness(Health):
    stalled: str | None = Field(description="Why stored games would wait, if they would.")


@router.get("/healthz")
async def check_health() -> Health:
    """Answer if the process is alive."""
    return Health()


@router.get("/readyz", responses=documented(422, 503, 507))
def check_readiness(service: TheService, write: bool = True) -> Readiness:
    """Answer 200 if a game would be stored or, with `write=false`, if results can be read."""
    look = cluster.probe if write else cluster.read_state
    return Readiness(stalled=look(service.database).stall)


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(request: Request) -> PlainTextResponse:
    """Return the API's own requests. The aggregator serves the cluster's metrics."""
    metrics = generate_latest(request.app.state.registry)
    return PlainTextResponse(metrics, media_type=CONTENT_TYPE_PLAIN_0_0_4)
