"""Events: making, listing and erasing them. Their games are searched as ordinary batches."""

import logging
from dataclasses import replace
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, BackgroundTasks, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from plymill.cluster.ledger.events import edits, stored
from plymill.cluster.ledger.events.content import Content, Searching
from plymill.cluster.ledger.events.edits import Arrived
from plymill.events.choices import Replace, System
from plymill.events.entries import refuse_oversized_event, within_limit
from plymill.events.rules import Rules, parse_tiebreaks
from plymill.events.summary import Edit, Event
from plymill.model.batch import MAX_NAME_CHARACTERS
from plymill.ratings.fide import TimeControl
from plymill_api import upload
from plymill_api.access import Owner
from plymill_api.event_reports import event_of
from plymill_api.headers import with_header
from plymill_api.misplaced import refuse_misplaced_options
from plymill_api.options import ONE_LINE, IdempotencyKey, Options, PageOptions, SearchOptions
from plymill_api.problems import documented
from plymill_api.routes import event_files
from plymill_api.service import Service, TheService

_CREATED: dict[int | str, dict[str, Any]] = {
    201: with_header("Location", "string", "The event's path.")
}

router = APIRouter(prefix="/events", tags=["events"])
log = logging.getLogger(__name__)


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
    openapi_extra=upload.OPENAPI_BODY,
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

    def store(body: upload.Upload) -> Event:
        if options.engine:
            refuse_misplaced_options(body, options)
        once = body.once(idempotency_key, options.model_dump_json(exclude_defaults=True))
        database, quota = service.database, service.quota
        event_id = edits.create(database, owner, quota, content, _read(service, body), once)
        return stored.head(database, owner, event_id).event

    async with upload.receive_games(request, service.limits) as body:
        event = await run_in_threadpool(store, body)
    log.info("Made an event", extra={"event_id": event.id})
    background.add_task(_wake, service, event)
    response.headers["Location"] = f"/v1/events/{event.id}"
    return event


@router.post(
    "/{event_id}/games",
    responses=documented(400, 404, 409, 413, 429, 507),
    openapi_extra=upload.OPENAPI_BODY,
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

    def store(body: upload.Upload) -> Edit:
        games = _read(service, body)
        edit = edits.add_games(database, owner, event_id, quota, games, options.replace)
        background.add_task(_wake, service, stored.head(database, owner, event_id).event)
        return edit

    await run_in_threadpool(stored.head, database, owner, event_id)
    async with upload.receive_games(request, service.limits) as body:
        return await run_in_threadpool(store, body)


def _read(service: Service, body: upload.Upload) -> list[Arrived]:
    refuse_oversized_event(body.sources(), service.limits)
    return [Arrived.of(game) for game in within_limit(body.games(service.limits))]


def _wake(service: Service, event: Event) -> None:
    if event.pending_games:
        service.wake_dispatcher(event.batches[-1])


@router.get("")
def list_events(
    service: TheService, owner: Owner, options: Annotated[PageOptions, Query()]
) -> EventPage:
    """List your events, the newest first."""
    found, cursor = stored.page(service.database, owner, options.cursor, options.limit)
    return EventPage(events=found, next_cursor=cursor)


@router.get("/{event_id}", responses=documented(404, 507))
def get_event(event_id: str, service: TheService, owner: Owner) -> Event:
    return event_of(service.database, owner, event_id)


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


router.include_router(event_files.router)
