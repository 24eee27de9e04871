"""Sets of stored openings, built on the bulk queue or uploaded."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from fastapi.concurrency import run_in_threadpool

from plymill.cluster.ledger import openings
from plymill.model.openings import MAX_SET_BYTES, NAME_PATTERN, BuildRequest, SetList, SetSummary
from plymill.planning.opening_file import SIZE_LIMIT, checked_set
from plymill.planning.opening_positions import checked_positions
from plymill.planning.presets import choose_preset
from plymill_api.access import Owner
from plymill_api.bodies import Upload, openapi_json, receive, receive_json
from plymill_api.options import check_effort
from plymill_api.problems import documented
from plymill_api.service import Service, TheService

# Twice what the most positions take.
MAX_REQUEST_BYTES = 4 << 20
MEDIA_TYPE = "application/octet-stream"
_FILE = {MEDIA_TYPE: {"schema": {"type": "string", "format": "binary"}}}

Name = Annotated[str, Path(pattern=NAME_PATTERN)]

router = APIRouter(prefix="/openings", tags=["openings"])


@router.put(
    "/{name}",
    status_code=HTTPStatus.ACCEPTED,
    responses=documented(400, 404, 409, 413, 429, 507),
    openapi_extra=openapi_json(BuildRequest),
)
async def build_openings(
    name: Name, request: Request, service: TheService, owner: Owner
) -> SetSummary:
    """Search positions and store them as a set. Sent again, it joins the build under way."""
    asked = await receive_json(request, BuildRequest, MAX_REQUEST_BYTES)
    return await run_in_threadpool(_start, service, owner, name, asked)


def _start(service: Service, owner: str, name: str, asked: BuildRequest) -> SetSummary:
    check_effort(service.policy, asked.depth)
    preset = choose_preset(depth=asked.depth, lines=asked.lines).name
    positions, quota = checked_positions(asked.positions), service.quota
    openings.start_build(service.database, owner, name, positions, preset, quota)
    service.wake_aggregator()
    return openings.get(service.database, owner, name)


@router.put(
    "/{name}/file",
    responses=documented(400, 404, 409, 413, 507),
    openapi_extra={"requestBody": {"required": True, "content": _FILE}},
)
async def upload_openings(
    name: Name, request: Request, service: TheService, owner: Owner
) -> SetSummary:
    """Check an exported set and store it. It replaces any set or build of this name."""
    most, limit = MAX_SET_BYTES, SIZE_LIMIT
    if service.limits.max_upload_bytes < most:
        most, limit = service.limits.max_upload_bytes, service.limits.describe("max_upload_bytes")
    async with receive(request, most, limit) as upload:
        return await run_in_threadpool(_store, service, owner, name, upload)


def _store(service: Service, owner: str, name: str, upload: Upload) -> SetSummary:
    openings.store(service.database, owner, name, checked_set(upload.content()))
    return openings.get(service.database, owner, name)


@router.get(
    "/{name}/file",
    response_class=Response,
    responses={200: {"description": "The set.", "content": _FILE}, **documented(404, 409)},
)
def export_openings(name: Name, service: TheService, owner: Owner) -> Response:
    """Download the set, as a file that another server or machine takes."""
    headers = {"Content-Disposition": f'attachment; filename="{name}.set"'}
    packed = openings.export(service.database, owner, name)
    return Response(packed, headers=headers, media_type=MEDIA_TYPE)


@router.get("")
def list_openings(service: TheService, owner: Owner) -> SetList:
    return SetList(sets=openings.summaries(service.database, owner))


@router.get("/{name}", responses=documented(404))
def get_openings(name: Name, service: TheService, owner: Owner) -> SetSummary:
    return openings.get(service.database, owner, name)


@router.delete("/{name}", status_code=HTTPStatus.NO_CONTENT, responses=documented(404, 507))
def delete_openings(name: Name, service: TheService, owner: Owner) -> None:
    """Remove the set and stop its build. Batches that use it are finished with it."""
    openings.remove(service.database, owner, name)
