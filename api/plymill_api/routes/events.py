"""Events, with their reports, overrides and screenings. Their games are searched as batches."""

import logging
from dataclasses import replace
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from plymill.cluster.ledger.events import edits, stored
from plymill.cluster.ledger.events.content import Content, Searching
from plymill.cluster.ledger.events.edits import UploadedGame
from plymill.events import overrides
from plymill.events.choices import EventFormat, Replace, System, TableName
from plymill.events.corrections import starter, with_override
from plymill.events.entries import MAX_ROUND, TAG_CHARACTERS, refuse_oversized_event, within_limit
from plymill.events.report import Edit, Event, EventReport
from plymill.events.rules import Rules, parse_tiebreaks
from plymill.events.screening.baseline import MAX_BASELINE_BYTES, read_baseline
from plymill.events.screening.report import Screening
from plymill.model.batch import MAX_NAME_CHARACTERS
from plymill.model.errors import NotFoundError
from plymill.model.tags import MAX_RATING
from plymill.ratings.fide import TimeControl
from plymill.render.event.formats import MEDIA_TYPES, render_event, write_overrides
from plymill.render.event.screening import render_screening
from plymill_api import bodies
from plymill_api.access import Owner
from plymill_api.options import ONE_LINE, IdempotencyKey, Options, PageOptions, SearchOptions
from plymill_api.problems import documented
from plymill_api.reports import report_of, screening_of
from plymill_api.responses import Responses, with_header
from plymill_api.service import Service, TheService

_CREATED: Responses = {201: with_header("Location", "string", "The event's path.")}

router = APIRouter(prefix="/events", tags=["events"])
log = logging.getLogger(__name__)

# Proxies often cut at 60 seconds.
WAIT_SECONDS = 25.0


class RuleOptions(Options):
    name: str | None = Field(None, max_length=MAX_NAME_CHARACTERS, pattern=ONE_LINE)
    tiebreaks: str | None = Field(None, max_length=200, description="In order, with commas.")
    system: System | None = Field(None, description="By default, as the pairings suggest.")
    time_control: TimeControl | None = None

    def over(self, rules: Rules) -> Rules:
        """Return *rules* with those that are given here in their place."""
        given = self.tiebreaks
        return Rules(
            name=self.name or rules.name,
            tiebreaks=rules.tiebreaks if given is None else parse_tiebreaks(given),
            system=self.system or rules.system,
            time_control=self.time_control or rules.time_control,
        )


class EventOptions(RuleOptions, SearchOptions):
    engine: bool = Field(True, description="False leaves out all that needs a search.")


class AddOptions(Options):
    replace: Replace = Field(
        Replace.AUTO,
        description="What these games stand in place of: all games of their rounds, those of the "
        "same players and Round tag, or the whole event. `auto` is the second, and any other game "
        "that one of their players had in that round.",
    )


class EventPage(BaseModel):
    events: list[Event]
    next_cursor: int | None


@router.post(
    "",
    status_code=HTTPStatus.CREATED,
    responses=_CREATED | documented(400, 404, 409, 413, 429, 507),
    openapi_extra=bodies.OPENAPI_BODY,
)
async def create_event(
    request: Request,
    response: Response,
    background: BackgroundTasks,
    service: TheService,
    owner: Owner,
    options: Annotated[EventOptions, Query()],
    idempotency_key: IdempotencyKey = None,
) -> Event:
    """Make one event of all the games sent. Its standings and ratings are ready on the answer."""
    searching = None
    if options.engine:
        preset = options.allowed_preset(service.policy).name
        searching = Searching(preset, options.model, options.openings)
    content = Content(options.over(Rules()), searching)

    def store(body: bodies.Upload) -> Event:
        if options.engine:
            body.refuse_search_options(options)
        idempotency = body.idempotency(
            idempotency_key, options.model_dump_json(exclude_defaults=True)
        )
        database, quota = service.database, service.quota
        event_id = edits.create(database, owner, quota, content, _read(service, body), idempotency)
        return stored.head(database, owner, event_id).event

    async with bodies.receive_games(request, service.limits) as body:
        event = await run_in_threadpool(store, body)
    log.info("Made an event", extra={"event_id": event.id})
    background.add_task(_wake, service, event)
    response.headers["Location"] = f"/v1/events/{event.id}"
    return event


@router.post(
    "/{event_id}/games",
    responses=documented(400, 404, 409, 413, 429, 507),
    openapi_extra=bodies.OPENAPI_BODY,
)
async def add_event_games(
    event_id: str,
    request: Request,
    background: BackgroundTasks,
    service: TheService,
    owner: Owner,
    options: Annotated[AddOptions, Query()],
) -> Edit:
    """Add a round, or correct one, and get the difference. Only what changed is searched."""
    database, quota = service.database, service.quota

    def store(body: bodies.Upload) -> Edit:
        games = _read(service, body)
        edit = edits.add_games(database, owner, event_id, quota, games, options.replace)
        background.add_task(_wake, service, stored.head(database, owner, event_id).event)
        return edit

    await run_in_threadpool(stored.head, database, owner, event_id)
    async with bodies.receive_games(request, service.limits) as body:
        return await run_in_threadpool(store, body)


def _read(service: Service, body: bodies.Upload) -> list[UploadedGame]:
    refuse_oversized_event(body.sources(), service.limits)
    return [UploadedGame.of(game) for game in within_limit(body.games(service.limits))]


def _wake(service: Service, event: Event) -> None:
    if event.pending_games:
        service.wake_aggregator()


@router.get("")
def list_events(
    service: TheService, owner: Owner, options: Annotated[PageOptions, Query()]
) -> EventPage:
    """List your events, the newest first."""
    found, cursor = stored.page(service.database, owner, options.cursor, options.limit)
    return EventPage(events=found, next_cursor=cursor)


@router.get("/{event_id}", responses=documented(404, 507))
def get_event(event_id: str, service: TheService, owner: Owner) -> Event:
    return stored.head(service.database, owner, event_id).event


@router.patch("/{event_id}", responses=documented(404, 409, 507))
def change_event(
    event_id: str, service: TheService, owner: Owner, options: Annotated[RuleOptions, Query()]
) -> Edit:
    """Change the name, the tie-breaks, the system or the time control."""

    def change(content: Content) -> Content:
        return replace(content, rules=options.over(content.rules))

    return edits.amend(service.database, owner, event_id, change)


@router.get("/{event_id}/changes", responses=documented(404))
def get_event_changes(event_id: str, service: TheService, owner: Owner) -> Edit:
    """Get what the latest change to the event brought about."""
    return stored.last_edit(service.database, owner, event_id)


@router.delete("/{event_id}", status_code=HTTPStatus.NO_CONTENT, responses=documented(404, 507))
def delete_event(event_id: str, service: TheService, owner: Owner) -> None:
    """Erase the event and its batches."""
    stored.remove(service.database, owner, event_id)
    log.info("Deleted an event", extra={"event_id": event_id})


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


def _in_any_format(model: type) -> Responses:
    others = (kind for format, kind in MEDIA_TYPES.items() if format != EventFormat.JSON)
    return {200: {"model": model, "content": {kind.partition(";")[0]: {} for kind in others}}}


@router.get("/{event_id}/report", responses=_in_any_format(EventReport) | documented(404, 507))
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
    "/{event_id}/screening",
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
    "/{event_id}/overrides",
    response_class=Response,
    responses={200: {"content": {"text/csv": {}}}} | documented(404, 507),
)
def get_event_overrides(event_id: str, service: TheService, owner: Owner) -> Response:
    """Get the overrides in force, and after them rows to fill in."""
    _, content, _ = stored.load(service.database, owner, event_id)
    rows = starter(report_of(service.database, owner, event_id), content.overrides)
    return _file(write_overrides(rows).encode(), "overrides", EventFormat.CSV)


@router.put(
    "/{event_id}/overrides",
    responses=documented(400, 404, 409, 413, 507),
    openapi_extra=bodies.openapi_body("The overrides, as CSV.", "player,k\nMorphy,40\n"),
)
async def put_event_overrides(
    event_id: str, request: Request, service: TheService, owner: Owner
) -> Edit:
    """Put these overrides in place of all before. They outlast any change of the games."""
    async with bodies.receive(request, overrides.MAX_BYTES, overrides.SIZE_LIMIT) as body:
        data = body.content()

    def change(old: Content) -> Content:
        return replace(old, overrides=tuple(overrides.read_overrides(data)))

    return await run_in_threadpool(edits.amend, service.database, owner, event_id, change)


@router.post("/{event_id}/overrides", responses=documented(404, 409, 413, 507))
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
    "/{event_id}/baseline",
    status_code=HTTPStatus.NO_CONTENT,
    responses=documented(400, 404, 409, 413, 507),
    openapi_extra=bodies.openapi_body("What `plymill baseline` wrote, or nothing.", ""),
)
async def put_event_baseline(
    event_id: str, request: Request, service: TheService, owner: Owner
) -> None:
    """Screen against your own baseline. An empty body brings back plymill's."""
    limit = f"the limit of {MAX_BASELINE_BYTES:,} bytes for a baseline"
    async with bodies.receive(request, MAX_BASELINE_BYTES, limit) as body:
        data = body.content()

    def change(old: Content) -> Content:
        return replace(old, baseline=read_baseline(data) if data else None)

    await run_in_threadpool(edits.amend, service.database, owner, event_id, change)


def _file(content: bytes, name: str, format: EventFormat) -> Response:
    way = "attachment" if format in (EventFormat.CSV, EventFormat.ZIP) else "inline"
    suffix = "txt" if format == EventFormat.TABLE else format
    headers = {
        "Content-Disposition": f'{way}; filename="{name}.{suffix}"',
        # Reports hold users' text, which a browser must not take for a page.
        "X-Content-Type-Options": "nosniff",
    }
    return Response(content, headers=headers, media_type=MEDIA_TYPES[format])
