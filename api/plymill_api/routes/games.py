"""Single games, searched on the live queue, ahead of all batches."""

from dataclasses import replace
from functools import partial
from http import HTTPStatus
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from plymill.cluster.ledger import intake, results
from plymill.model.batch import Queue, game_id
from plymill.model.choices import ModelName
from plymill.model.errors import InputError
from plymill.model.record import Record
from plymill_api import upload
from plymill_api.access import Owner
from plymill_api.misplaced import refuse_misplaced_options
from plymill_api.options import IdempotencyKey, Options, SearchOptions
from plymill_api.problems import documented
from plymill_api.service import Service, TheService
from plymill_api.waiting import Wait, stored_answers, wait_while

router = APIRouter(prefix="/games", tags=["games"])


class GameOptions(SearchOptions):
    wait: Wait = 0


class LookupOptions(Options):
    wait: Wait = 0
    model: ModelName | None = Field(None, description="Scores the game again, with no search.")


@router.post(
    "",
    responses=stored_answers(Record, "game") | documented(400, 409, 413, 429, 507),
    openapi_extra=upload.OPENAPI_BODY,
)
async def submit_game(
    request: Request,
    response: Response,
    service: TheService,
    owner: Owner,
    options: Annotated[GameOptions, Query()],
    idempotency_key: IdempotencyKey = None,
) -> Record:
    """Analyse one game."""
    preset = options.allowed_preset(service.policy).name
    submission = intake.Submission(
        owner, Queue.LIVE, preset, options.model, openings=options.openings
    )
    limits = service.limits
    limit = limits.describe("max_game_bytes")
    async with upload.receive(request, limits.max_game_bytes, limit) as body:
        await run_in_threadpool(refuse_misplaced_options, body, options)
        public_id = await run_in_threadpool(_store, service, submission, body, idempotency_key)
    record = await _awaited(service, owner, public_id, LookupOptions(wait=options.wait))
    response.headers["Location"] = f"/v1/games/{public_id}"
    if record.status == "pending":
        response.status_code = HTTPStatus.ACCEPTED
    return record


def _store(
    service: Service, submission: intake.Submission, body: upload.Upload, key: str | None
) -> str:
    options = f"live {submission.preset} {submission.model} {submission.openings or ''}"
    submission = replace(submission, once=body.once(key, options))
    game, *others = islice(body.games(service.limits), 2)
    if others:
        raise InputError("There is more than one game here. Send them to /v1/batches.")
    only = intake.Helping([intake.NewGame.of(game)], is_last=True)
    batch_id = intake.submit(service.database, submission, service.quota, only)
    service.wake_dispatcher(batch_id)
    return game_id(batch_id, 0)


@router.get("/{game_id}", responses=documented(404))
async def get_game(
    game_id: str, service: TheService, owner: Owner, options: Annotated[LookupOptions, Query()]
) -> Record:
    """Return the record of any game of yours, sent alone or in a batch."""
    return await _awaited(service, owner, game_id, options)


async def _awaited(service: Service, owner: str, public_id: str, options: LookupOptions) -> Record:
    game = (service.database, owner, public_id)
    await wait_while(partial(results.is_pending, *game), options.wait)
    return (await run_in_threadpool(results.of_game, *game, options.model)).record
