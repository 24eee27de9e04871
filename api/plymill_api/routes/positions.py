"""Single positions, searched on the live queue.

POST /v1/positions?wait=SECONDS takes a `PositionRequest` and answers with a `PositionReport`: 200
once it has ended, else 202. GET /v1/positions/{id}?wait=SECONDS gives it again.
"""

from fastapi import APIRouter

from plymill.position.report import PositionReport
from plymill.position.request import PositionRequest
from plymill_api.service import Service

router = APIRouter(prefix="/positions", tags=["positions"])


def queue_position(
    service: Service, owner: str, request: PositionRequest, idempotency_key: str | None = None
) -> str:
    """Store the search, within the operator's limits and the owner's quota, and return its id."""
    raise NotImplementedError


def position_report(service: Service, owner: str, position_id: str) -> PositionReport:
    """Return the report as it stands, which may be `pending`."""
    raise NotImplementedError
