"""Events, with their reports, overrides and screenings. Their games are searched as batches."""

import logging
from contextlib import AbstractContextManager
from dataclasses import replace
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import Field

from plymill.cluster.ledger.events import edits, rows, stored
from plymill.cluster.ledger.events.content import Content, Searching, Setup
from plymill.events import overrides
from plymill.events.choices import EventFormat, NormEvent, Replace, System, TableName
from plymill.events.corrections import with_override, with_overrides
from plymill.events.entries import MAX_ROUND, TAG_CHARACTERS, refuse_oversized_event
from plymill.events.history import Edit, History
from plymill.events.report import Event, EventPage, EventReport
from plymill.events.rule_options import with_options
from plymill.events.rules import Rules
from plymill.events.screening.baseline import MAX_BASELINE_BYTES, read_baseline
from plymill.events.screening.report import Screening
from plymill.events.uploads import Upload, read_upload
from plymill.model.batch import MAX_NAME_CHARACTERS
from plymill.model.errors import NotFoundError
from plymill.model.tags import MAX_RATING
from plymill.planning.presets import limits_named
from plymill.ratings.fide import TimeControl
from plymill.render.event.formats import MEDIA_TYPES, render_event
from plymill.render.event.screening import render_screening
from plymill_api import bodies
from plymill_api.access import MaySubmit, Owner
from plymill_api.options import (
    ONE_LINE,
    EffortOptions,
    IdempotencyKey,
    Options,
    PageOptions,
    ScaleOptions,
    SearchOptions,
)
from plymill_api.problems import documented
from plymill_api.reports import WAIT_SECONDS, overrides_file, report_of, screening_of
from plymill_api.responses import Responses, with_header
from plymill_api.service import Service, TheService

_CREATED: Responses = {201: with_header("Location", "string", "The event's path.")}

router = APIRouter(prefix="/events", tags=["events"])
log = logging.getLogger(__name__)


Revision = Annotated[int, Field(ge=0, le=rows.MAX_REVISION)]


class RuleOptions(ScaleOptions):
    name: str | None = Field(None, max_length=MAX_NAME_CHARACTERS, pattern=ONE_LINE)
    tiebreaks: str | None = Field(
        None, max_length=1500, description="In order, with commas, as in `BH-C1,ARO-C1`."
    )
    team_tiebreaks: str | None = Field(None, max_length=1500, description="After match points.")
    scoring: str | None = Field(None, max_length=50, description="As in `3-1-0`.")
    match_scoring: str | None = Field(None, max_length=50, description="By default, `2-1-0`.")
    system: System | None = Field(None, description="By default, as the pairings suggest.")
    time_control: TimeControl | None = None
    prizes: str | None = Field(
        None, max_length=2000, description="As in `open: 500 300; U1800: 100; women U16: 50`."
    )
    norm_event: NormEvent | None = Field(None, description="Where FIDE eases the rules on norms.")

    def over(self, rules: Rules) -> Rules:
        return with_options(rules, dict(self))


class EventOptions(RuleOptions, SearchOptions):
    engine: bool = Field(True, description="False leaves out all that needs a search.")


class EditOptions(Options):
    preview: bool = Field(False, description="Tell what would change, and change nothing.")


class AddOptions(EditOptions):
    replace: Replace = Field(
        Replace.AUTO,
        description="What these games stand in place of. `auto`: their own earlier versions, and "
        "what would cost a game or its moves is held back. `players`: also their players' other "
        "games in that round. `rounds`: their whole rounds. `games`: their earlier versions, even "
        "fuller ones. `all`: the whole event.",
    )


class ChangeOptions(RuleOptions, EditOptions):
    pass


class LaterSearchOptions(SearchOptions, EditOptions):
    pass


class UndoOptions(EditOptions):
    revision: Revision | None = Field(None, description="By default, the latest edit in force.")


class ChangesOptions(Options):
    revision: Revision | None = Field(None, description="By default, the latest edit.")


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
    """Make one event of all the files sent. Its standings and ratings are ready on the answer."""
    rules = options.over(Rules())

    def store(body: bodies.Upload) -> Event:
        if options.engine:
            body.refuse_search_options(options)
        idempotency = body.idempotency(
            idempotency_key, options.model_dump_json(exclude_defaults=True)
        )
        setup = Setup(rules, _searching(service, owner, options) if options.engine else None)
        with _read(service, body) as upload:
            made = edits.create(service.database, owner, service.quota, setup, upload, idempotency)
        return stored.head(service.database, owner, made).event

    async with bodies.receive_games(request, service.limits) as body:
        event = await run_in_threadpool(store, body)
    log.info("Made an event", extra={"event_id": event.id})
    background.add_task(service.wake_aggregator)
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
    """Add or correct games, a TRF or a rating list. Only what changed is searched."""
    editor = _editor(service, owner, event_id, options)

    def store(body: bodies.Upload) -> Edit:
        with _read(service, body) as upload:
            return editor.add_files(upload, options.replace)

    await run_in_threadpool(stored.head, service.database, owner, event_id)
    async with bodies.receive_games(request, service.limits) as body:
        edit = await run_in_threadpool(store, body)
    background.add_task(service.wake_aggregator)
    return edit


@router.post("/{event_id}/search", responses=documented(404, 409, 429, 507))
def search_event(
    event_id: str,
    background: BackgroundTasks,
    service: TheService,
    owner: Owner,
    options: Annotated[LaterSearchOptions, Query()],
) -> Edit:
    """Search an event that was made without the engine, or search it in another way."""
    editor = _editor(service, owner, event_id, options)
    edit = editor.search(_searching(service, owner, options))
    background.add_task(service.wake_aggregator)
    return edit


@router.post("/{event_id}/undo", responses=documented(404, 409, 429, 507))
def undo_event_edit(
    event_id: str, service: TheService, owner: Owner, options: Annotated[UndoOptions, Query()]
) -> Edit:
    """Take back one edit. Later edits stay, and the undo is an edit that can be undone too."""
    return _editor(service, owner, event_id, options).undo(options.revision)


def _editor(service: Service, owner: str, event_id: str, options: EditOptions) -> edits.Editor:
    return edits.Editor(service.database, owner, event_id, service.quota, options.preview)


def _searching(service: Service, owner: str, options: SearchOptions) -> Searching:
    preset = options.allowed_preset(service.policy).name
    return edits.searching(service.database, owner, preset, options.model, options.openings)


def _read(service: Service, body: bodies.Upload) -> AbstractContextManager[Upload]:
    refuse_oversized_event(body.sources(), service.limits)
    return read_upload(body.sources(), service.limits, rows.uploaded, shares_limits=True)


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
    event_id: str, service: TheService, owner: Owner, options: Annotated[ChangeOptions, Query()]
) -> Edit:
    """Change the name or the rules."""
    return _editor(service, owner, event_id, options).amend(
        "Change the rules", lambda old: replace(old.setup, rules=options.over(old.setup.rules))
    )


@router.get("/{event_id}/changes", responses=documented(404))
def get_event_changes(
    event_id: str, service: TheService, owner: Owner, options: Annotated[ChangesOptions, Query()]
) -> Edit:
    """Get what an edit of the event brought about."""
    return stored.edit(service.database, owner, event_id, options.revision)


@router.get("/{event_id}/history", responses=documented(404))
def get_event_history(
    event_id: str, service: TheService, owner: Owner, options: Annotated[PageOptions, Query()]
) -> History:
    """List the event's edits, the newest first."""
    return stored.history(service.database, owner, event_id, options.cursor, options.limit)


@router.delete("/{event_id}", status_code=HTTPStatus.NO_CONTENT, responses=documented(404, 507))
def delete_event(event_id: str, service: TheService, owner: Owner) -> None:
    """Erase the event and its batches."""
    stored.remove(service.database, owner, event_id)
    log.info("Deleted an event", extra={"event_id": event_id})


class FileOptions(Options):
    format: EventFormat = EventFormat.JSON


class ReportOptions(FileOptions):
    table: list[TableName] = Field([], description="Only these. For CSV, by default the standings.")
    section: str | None = Field(None, max_length=300, description="Only this section's tables.")


class OverrideOptions(EditOptions):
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
    content = render_event(report.only_section(options.section), options.format, options.table)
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
    event_id: str,
    service: TheService,
    owner: Owner,
    may_submit: MaySubmit,
    options: Annotated[FileOptions, Query()],
) -> Response:
    """Get the fair-play screening, for the chief arbiter alone, once the search has ended."""
    screening = screening_of(service.database, owner, event_id, WAIT_SECONDS, may_submit=may_submit)
    event = stored.head(service.database, owner, event_id).event
    if screening is None:
        return JSONResponse(event.model_dump(mode="json"), HTTPStatus.ACCEPTED)
    content = render_screening(screening, event.name, options.format)
    return _file(content, "screening", options.format, is_saved=True)


@router.get(
    "/{event_id}/overrides",
    response_class=Response,
    responses={200: {"content": {"text/csv": {}}}} | documented(404, 507),
)
def get_event_overrides(event_id: str, service: TheService, owner: Owner) -> Response:
    """Get the overrides in force, and after them rows to fill in."""
    return _file(overrides_file(service.database, owner, event_id), "overrides", EventFormat.CSV)


@router.put(
    "/{event_id}/overrides",
    responses=documented(400, 404, 409, 413, 507),
    openapi_extra=bodies.openapi_body("The overrides, as CSV.", "player,k\nMorphy,40\n"),
)
async def put_event_overrides(
    event_id: str,
    request: Request,
    service: TheService,
    owner: Owner,
    options: Annotated[EditOptions, Query()],
) -> Edit:
    """Put these overrides in place of all before. They outlast any change of the games."""
    async with bodies.receive(request, overrides.MAX_BYTES, overrides.SIZE_LIMIT) as body:
        data = body.content()

    def change(old: Content) -> Setup:
        new = with_overrides(old.inputs, overrides.read_overrides(data))
        return replace(old.setup, overrides=new)

    editor = _editor(service, owner, event_id, options)
    return await run_in_threadpool(editor.amend, "Replace the overrides", change)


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

    return _editor(service, owner, event_id, options).amend(
        f"Override for {player.name}",
        lambda old: replace(old.setup, overrides=with_override(old.inputs, row)),
    )


@router.put(
    "/{event_id}/baseline",
    status_code=HTTPStatus.NO_CONTENT,
    responses=documented(400, 404, 409, 413, 507),
    openapi_extra=bodies.openapi_body("What `plymill baseline` wrote, or nothing.", ""),
)
async def put_event_baseline(
    event_id: str,
    request: Request,
    service: TheService,
    owner: Owner,
    options: Annotated[EditOptions, Query()],
) -> None:
    """Screen against your own baseline. An empty body brings back plymill's."""
    limit = f"the limit of {MAX_BASELINE_BYTES:,} bytes for a baseline"
    async with bodies.receive(request, MAX_BASELINE_BYTES, limit) as body:
        data = body.content()

    def change(old: Content) -> Setup:
        baseline = read_baseline(data) if data else None
        if baseline and baseline.preset:
            # The screening makes this search, so the server's limits hold for it.
            name = baseline.preset.name
            search = EffortOptions.model_validate(limits_named(name) or {"preset": name})
            search.allowed_preset(service.policy)
        return replace(old.setup, baseline=baseline)

    editor = _editor(service, owner, event_id, options)
    await run_in_threadpool(editor.amend, "Change the screening's baseline", change)


def _file(content: bytes, name: str, format: EventFormat, *, is_saved: bool = False) -> Response:
    is_saved = is_saved or format in (EventFormat.CSV, EventFormat.ZIP, EventFormat.TRF)
    way = "attachment" if is_saved else "inline"
    suffix = "txt" if format == EventFormat.TABLE else format
    headers = {
        "Content-Disposition": f'{way}; filename="{name}.{suffix}"',
        # Reports hold users' text, which a browser must not take for a page.
        "X-Content-Type-Options": "nosniff",
    }
    return Response(content, headers=headers, media_type=MEDIA_TYPES[format])
