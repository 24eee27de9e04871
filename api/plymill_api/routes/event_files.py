"""An event's files: its report, its overrides, and for the chief arbiter its screening."""

from collections.abc import Callable
from dataclasses import replace
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import Field

from plymill.cluster.ledger.events import edits, stored
from plymill.cluster.ledger.events.content import Content
from plymill.events import overrides
from plymill.events.choices import EventFormat, TableName
from plymill.events.entries import MAX_ROUND, TAG_CHARACTERS
from plymill.events.one_override import with_override
from plymill.events.report import EventReport
from plymill.events.screening.baseline import MAX_BASELINE_BYTES, read_baseline
from plymill.events.screening.report import Screening
from plymill.events.starter import starter
from plymill.events.summary import Edit, Event
from plymill.model.errors import NotFoundError
from plymill.model.tags import MAX_RATING
from plymill.render.event.formats import MEDIA_TYPES, render_event, write_overrides
from plymill.render.event.screening import render_screening
from plymill_api import upload
from plymill_api.access import Owner
from plymill_api.event_reports import report_of, screening_of
from plymill_api.options import ONE_LINE, Options
from plymill_api.problems import documented
from plymill_api.service import Service, TheService

# Proxies often cut at 60 seconds.
WAIT_SECONDS = 25.0

router = APIRouter(prefix="/{event_id}")


class FileOptions(Options):
    format: EventFormat = EventFormat.JSON


class ReportOptions(FileOptions):
    table: list[TableName] = Field([], description="Only these. For CSV, by default the standings.")


class OverrideOptions(Options):
    player: str = Field(max_length=TAG_CHARACTERS, description="The player's `id` in the report.")
    new_name: str | None = Field(None, max_length=TAG_CHARACTERS, pattern=ONE_LINE)
    rating: int | None = Field(None, ge=0, le=MAX_RATING, description="0 is unrated.")
    round: int | None = Field(None, ge=1, le=MAX_ROUND)
    result: overrides.Ruling | None = Field(None, description="The player's, in that round.")


def _in_any_format(model: type) -> dict[int | str, dict[str, Any]]:
    others = (kind for format, kind in MEDIA_TYPES.items() if format != EventFormat.JSON)
    return {200: {"model": model, "content": {kind.partition(";")[0]: {} for kind in others}}}


@router.get("/report", responses=_in_any_format(EventReport) | documented(404, 507))
def get_event_report(
    event_id: str, service: TheService, owner: Owner, options: Annotated[ReportOptions, Query()]
) -> Response:
    """Get the public report, with the figures of the games that have been searched so far."""
    report = report_of(service.database, owner, event_id, WAIT_SECONDS)
    content = render_event(report, options.format, options.table)
    is_one_table = len(options.table) == 1 or options.format == EventFormat.CSV
    name = next(iter(options.table), TableName.STANDINGS) if is_one_table else "report"
    return _file(content, name, options.format)


@router.get(
    "/screening",
    responses=_in_any_format(Screening)
    | {202: {"model": Event, "description": "It is not ready. Ask again."}}
    | documented(404, 409, 507),
)
def get_event_screening(
    event_id: str, service: TheService, owner: Owner, options: Annotated[FileOptions, Query()]
) -> Response:
    """Get the fair-play screening, for the chief arbiter alone, once the search has ended."""
    screening = screening_of(service.database, owner, event_id, WAIT_SECONDS)
    event = stored.head(service.database, owner, event_id).event
    if screening is None:
        return JSONResponse(event.model_dump(mode="json"), HTTPStatus.ACCEPTED)
    content = render_screening(screening, event.name, options.format)
    return _file(content, "screening", options.format)


@router.get(
    "/overrides",
    response_class=Response,
    responses={200: {"content": {"text/csv": {}}}} | documented(404, 507),
)
def get_event_overrides(event_id: str, service: TheService, owner: Owner) -> Response:
    """Get the overrides in force, and after them rows to fill in."""
    _, content, _ = stored.load(service.database, owner, event_id)
    rows = starter(report_of(service.database, owner, event_id), content.overrides)
    return _file(write_overrides(rows).encode(), "overrides", EventFormat.CSV)


@router.put(
    "/overrides",
    responses=documented(400, 404, 409, 413, 507),
    openapi_extra=upload.openapi_body("The overrides, as CSV.", "player,k\nMorphy,40\n"),
)
async def put_event_overrides(
    event_id: str, request: Request, service: TheService, owner: Owner
) -> Edit:
    """Put these overrides in place of all before. They outlast any change of the games."""
    async with upload.receive(request, overrides.MAX_BYTES, overrides.SIZE_LIMIT) as body:
        return await _amend(
            service,
            owner,
            event_id,
            lambda old: replace(old, overrides=tuple(overrides.read_overrides(body.content()))),
        )


@router.post("/overrides", responses=documented(404, 409, 413, 507))
def add_event_override(
    event_id: str, service: TheService, owner: Owner, options: Annotated[OverrideOptions, Query()]
) -> Edit:
    """Correct one player's name, rating or result, by a row after the overrides in force."""
    players = stored.report(service.database, owner, event_id).players
    player = next((each for each in players if each.id == options.player), None)
    if player is None:
        raise NotFoundError("This event has no such player.")
    row = overrides.Override(
        player.name,
        player.fide_id,
        new_name=" ".join((options.new_name or "").split()) or None,
        rating=options.rating,
        round=options.round,
        result=options.result,
    )

    def change(old: Content) -> Content:
        entries = [held.entry for held in old.held_games]
        return replace(old, overrides=with_override(entries, old.overrides, row))

    return edits.amend(service.database, owner, event_id, change)


@router.put(
    "/baseline",
    status_code=HTTPStatus.NO_CONTENT,
    responses=documented(400, 404, 409, 413, 507),
    openapi_extra=upload.openapi_body("What `plymill baseline` wrote, or nothing.", ""),
)
async def put_event_baseline(
    event_id: str, request: Request, service: TheService, owner: Owner
) -> None:
    """Screen against your own baseline. An empty body brings back plymill's."""
    limit = f"the limit of {MAX_BASELINE_BYTES:,} bytes for a baseline"
    async with upload.receive(request, MAX_BASELINE_BYTES, limit) as body:
        data = body.content()
    await _amend(
        service,
        owner,
        event_id,
        lambda old: replace(old, baseline=read_baseline(data) if data else None),
    )


async def _amend(
    service: Service, owner: str, event_id: str, change: Callable[[Content], Content]
) -> Edit:
    return await run_in_threadpool(edits.amend, service.database, owner, event_id, change)


def _file(content: bytes, name: str, format: EventFormat) -> Response:
    way = "attachment" if format in (EventFormat.CSV, EventFormat.ZIP) else "inline"
    suffix = "txt" if format == EventFormat.TABLE else format
    headers = {
        "Content-Disposition": f'{way}; filename="{name}.{suffix}"',
        # Reports hold users' text, which a browser must not take for a page.
        "X-Content-Type-Options": "nosniff",
    }
    return Response(content, headers=headers, media_type=MEDIA_TYPES[format])
