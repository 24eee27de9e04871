"""Batches: any number of games, searched on the bulk queue."""

import logging
from dataclasses import replace
from http import HTTPStatus
from itertools import chain
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Field

from plymill.cluster import webhook
from plymill.cluster.ledger import batches, intake, reanalysis, results
from plymill.cluster.ledger.batches import AcceptedBatch
from plymill.cluster.ledger.events import outdated
from plymill.model.batch import (
    MAX_NAME_CHARACTERS,
    Batch,
    BatchPage,
    Priority,
    Queue,
    unread_reports,
)
from plymill.model.choices import Format, ModelName, PresetName
from plymill.model.errors import InputError
from plymill.model.record import Report
from plymill.render.formats import render
from plymill.wording.records import translated
from plymill_api import bodies
from plymill_api.access import Owner
from plymill_api.options import (
    ONE_LINE,
    Cursor,
    EffortOptions,
    FormatOptions,
    IdempotencyKey,
    Options,
    PageOptions,
    ScaleOptions,
    SearchOptions,
)
from plymill_api.problems import documented
from plymill_api.responses import OPENAPI_REPORTS, Responses, stream, with_header
from plymill_api.service import Service, TheService

_ACCEPTED: Responses = {202: with_header("Location", "string", "The batch's path.")}
_RESULTS: Responses = {
    200: OPENAPI_REPORTS[200] | with_header("Next-Cursor", "integer", "The next `after`.")
}

router = APIRouter(prefix="/batches", tags=["batches"])
log = logging.getLogger(__name__)


class BatchOptions(SearchOptions, ScaleOptions):
    name: str | None = Field(None, max_length=MAX_NAME_CHARACTERS, pattern=ONE_LINE)
    webhook: str | None = Field(None, max_length=2000, description="Told when the batch ends.")
    priority: Priority = Field(Priority.NORMAL, description="Its place among your own batches.")


class ChangeOptions(Options):
    priority: Priority


class ResultOptions(FormatOptions, ScaleOptions):
    model: ModelName | None = Field(None, description="Scores the games again, with no search.")
    after: Cursor | None = Field(
        None,
        description="Only the games that finished since, in that order. Start from 0, and go on "
        "from the answer's `Next-Cursor` header.",
    )
    limit: int | None = Field(None, ge=1, le=1 << 30, description="With `after`: at most so many.")
    brief: bool = Field(False, description="Leaves `moves` empty, in JSON and NDJSON.")


class AgainOptions(EffortOptions):
    preset: PresetName | None = Field(None, description="By default, the batch's own.")


@router.post(
    "",
    status_code=HTTPStatus.ACCEPTED,
    responses=_ACCEPTED | documented(400, 409, 413, 429, 507),
    openapi_extra=bodies.OPENAPI_BODY,
)
async def submit_batch(
    request: Request,
    response: Response,
    background: BackgroundTasks,
    service: TheService,
    owner: Owner,
    options: Annotated[BatchOptions, Query()],
    idempotency_key: IdempotencyKey = None,
    webhook_secret: Annotated[str | None, Header(description="One is made if left out.")] = None,
) -> AcceptedBatch:
    """Store games and queue them. A big upload is read after the answer."""
    submission = intake.Submission(
        owner=owner,
        queue=Queue.BULK,
        preset=options.allowed_preset(service.policy).name,
        model=options.model,
        rating_scale=options.rating_scale,
        name=options.name,
        priority=options.priority,
        openings=options.openings,
        webhook_url=options.webhook,
        webhook_secret=_checked_webhook(service, options.webhook, webhook_secret),
    )
    if not idempotency_key:
        await run_in_threadpool(intake.check_quota, service.database, owner, service.quota)

    def store(upload: bodies.Upload) -> AcceptedBatch:
        upload.refuse_search_options(options)
        identity = f"{options.model_dump_json(exclude_defaults=True)} {webhook_secret}"
        keyed = replace(submission, idempotency=upload.idempotency(idempotency_key, identity))
        return intake.submit_upload(
            service.database, keyed, service.quota, upload.sources(), service.limits
        )

    async with bodies.receive_games(request, service.limits) as upload:
        batch = await run_in_threadpool(store, upload)
    background.add_task(service.wake_aggregator)
    response.headers["Location"] = f"/v1/batches/{batch.id}"
    return batch


def _checked_webhook(service: Service, url: str | None, secret: str | None) -> str | None:
    """Return the secret to sign with."""
    if url is None:
        if secret:
            raise InputError("A Webhook-Secret goes with a webhook.")
        return None
    webhook.check_url(url, service.policy.webhook_networks)
    secret = secret or webhook.new_secret()
    webhook.signing_key(secret)
    return secret


@router.get("")
def list_batches(
    service: TheService, owner: Owner, options: Annotated[PageOptions, Query()]
) -> BatchPage:
    """List your batches, the newest first."""
    found, cursor = batches.page(service.database, owner, options.cursor, options.limit)
    return BatchPage(batches=found, next_cursor=cursor)


@router.get("/{batch_id}", responses=documented(404))
def get_batch(batch_id: str, service: TheService, owner: Owner) -> Batch:
    return batches.get(service.database, owner, batch_id)


@router.get(
    "/{batch_id}/results",
    response_class=StreamingResponse,
    responses=_RESULTS | documented(404),
)
def get_results(
    batch_id: str, service: TheService, owner: Owner, options: Annotated[ResultOptions, Query()]
) -> StreamingResponse:
    """Stream the batch's records in input order. Unfinished games are there as `pending`.

    Without `after`, one more record stands for the part of an upload that was left unread.
    """
    if options.limit and options.after is None:
        raise InputError("A limit goes with `after`.")
    if options.brief and options.format not in (Format.JSON, Format.NDJSON):
        raise InputError("`brief` goes with JSON and NDJSON.")
    found = results.of_batch(
        service.database,
        owner,
        batch_id,
        options.model,
        options.after,
        options.limit,
        options.rating_scale,
    )
    reports = found.reports
    if options.after is None:
        batch = batches.get(service.database, owner, batch_id)
        reports = chain(reports, unread_reports(batch))
    if options.brief:
        chunks = render(
            (_without_moves(each, options.language) for each in reports), options.format
        )
    else:
        chunks = render(reports, options.format, per_move=options.moves, language=options.language)
    return stream(chunks, options.format, {"Next-Cursor": str(found.cursor)})


def _without_moves(report: Report, language: str) -> Report:
    # The summary is worded from the moves.
    record = translated(report.record, language)
    return Report(record.model_copy(update={"moves": (), "basis": None}))


@router.patch("/{batch_id}", responses=documented(404, 507))
def change_batch(
    batch_id: str, service: TheService, owner: Owner, options: Annotated[ChangeOptions, Query()]
) -> Batch:
    """Give the batch another place among your own. It takes nothing from another owner."""
    batches.prioritise(service.database, owner, batch_id, options.priority)
    return batches.get(service.database, owner, batch_id)


@router.post("/{batch_id}/pause", responses=documented(404, 507))
def pause_batch(batch_id: str, service: TheService, owner: Owner) -> Batch:
    """Start no more of the batch's games. Those that are being searched still end."""
    batches.pause(service.database, owner, batch_id, is_paused=True)
    return batches.get(service.database, owner, batch_id)


@router.post("/{batch_id}/resume", responses=documented(404, 507))
def resume_batch(
    batch_id: str, service: TheService, owner: Owner, background: BackgroundTasks
) -> Batch:
    """Go on with a paused batch."""
    batches.pause(service.database, owner, batch_id, is_paused=False)
    background.add_task(service.wake_aggregator)
    return batches.get(service.database, owner, batch_id)


@router.post("/{batch_id}/cancel", responses=documented(404, 507))
def cancel_batch(batch_id: str, service: TheService, owner: Owner) -> Batch:
    """Stop the games that are unfinished, and the reading of the upload. A retry undoes it."""
    batches.cancel(service.database, owner, batch_id, service.limits)
    log.info("Cancelled a batch", extra={"batch": batch_id})
    return batches.get(service.database, owner, batch_id)


@router.post("/{batch_id}/retry", responses=documented(404, 409, 429, 507))
def retry_batch(
    batch_id: str, service: TheService, owner: Owner, background: BackgroundTasks
) -> Batch:
    """Go on with the games that failed or were cancelled, and with what was left unread."""
    batches.retry(service.database, owner, batch_id, service.quota)
    outdated.add_event_of(service.database, batch_id)
    background.add_task(service.wake_aggregator)
    return batches.get(service.database, owner, batch_id)


@router.post("/{batch_id}/reanalyse", responses=documented(404, 409, 413, 429, 507))
def reanalyse_batch(
    batch_id: str,
    service: TheService,
    owner: Owner,
    background: BackgroundTasks,
    options: Annotated[AgainOptions, Query()],
) -> Batch:
    """Search an ended batch again, with the present engine. Old records serve until replaced."""
    is_chosen = options.model_dump(exclude_none=True)
    preset = options.allowed_preset(service.policy).name if is_chosen else None
    reanalysis.start(service.database, owner, batch_id, service.quota, preset)
    background.add_task(service.wake_aggregator)
    return batches.get(service.database, owner, batch_id)


@router.delete(
    "/{batch_id}", status_code=HTTPStatus.NO_CONTENT, responses=documented(404, 409, 507)
)
def delete_batch(batch_id: str, service: TheService, owner: Owner) -> None:
    """Erase the batch and its games, finished or not. An event's own goes with the event."""
    batches.remove(service.database, owner, batch_id)
    log.info("Deleted a batch", extra={"batch": batch_id})
