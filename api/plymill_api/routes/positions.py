"""Single positions, searched on the live queue, ahead of all batches."""

from functools import partial
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from plymill.cluster.ledger import batches, positions, results
from plymill.model.batch import Kind
from plymill.model.position import PositionReport, PositionRequest
from plymill.planning.position import preset_for
from plymill.reading.position import game_asked_for
from plymill_api.access import Owner
from plymill_api.bodies import openapi_json, receive_json
from plymill_api.options import IdempotencyKey, Options, check_effort
from plymill_api.problems import documented
from plymill_api.reports import position_report
from plymill_api.responses import Wait, stored_answers, wait_while
from plymill_api.service import Service, TheService

# Room for the longest game's moves, several times over.
MAX_REQUEST_BYTES = 1 << 17


router = APIRouter(prefix="/positions", tags=["positions"])


class WaitOptions(Options):
    wait: Wait = 0


def _queue_position(
    service: Service, owner: str, request: PositionRequest, idempotency_key: str | None
) -> str:
    """Store the search, within the operator's limits and the owner's quota, and return its id."""
    database, policy = service.database, service.policy
    check_effort(policy, request.depth, request.nodes)
    preset = preset_for(request, policy.max_depth).name
    game = game_asked_for(request, service.limits, partial(results.game_as_read, database, owner))
    position_id = positions.submit(database, owner, game, preset, service.quota, idempotency_key)
    service.wake_aggregator()
    return position_id


@router.post(
    "",
    responses=stored_answers(PositionReport, "position") | documented(400, 404, 409, 413, 429, 507),
    openapi_extra=openapi_json(PositionRequest),
)
async def submit_position(
    request: Request,
    response: Response,
    service: TheService,
    owner: Owner,
    options: Annotated[WaitOptions, Query()],
    idempotency_key: IdempotencyKey = None,
) -> PositionReport:
    """Analyse one position: a FEN, or any ply of a game of yours."""
    asked = await receive_json(request, PositionRequest, MAX_REQUEST_BYTES)
    position_id = await run_in_threadpool(_queue_position, service, owner, asked, idempotency_key)
    report = await get_position(position_id, service, owner, options)
    response.headers["Location"] = f"/v1/positions/{position_id}"
    if report.status == "pending":
        response.status_code = HTTPStatus.ACCEPTED
    return report


@router.get("/{position_id}", responses=documented(404))
async def get_position(
    position_id: str, service: TheService, owner: Owner, options: Annotated[WaitOptions, Query()]
) -> PositionReport:
    is_pending = partial(positions.is_pending, service.database, owner, position_id)
    await wait_while(is_pending, options.wait)
    return await run_in_threadpool(position_report, service, owner, position_id)


@router.delete("/{position_id}", status_code=HTTPStatus.NO_CONTENT, responses=documented(404, 507))
def delete_position(position_id: str, service: TheService, owner: Owner) -> None:
    """Erase the position, searched or not."""
    batches.remove(service.database, owner, position_id, Kind.POSITION)
