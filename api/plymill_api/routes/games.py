"""Single games, searched on the live queue, ahead of all batches."""

from functools import partial
from http import HTTPStatus
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from plymill.cluster.ledger import intake, results
from plymill.cluster.ledger.states import NewGame
from plymill.model.batch import Queue, game_id
from plymill.model.choices import ModelName
from plymill.model.errors import InputError
from plymill.model.record import Record
from plymill.wording.language import DEFAULT_LANGUAGE
from plymill.wording.records import translated
from plymill_api import bodies
from plymill_api.access import Owner
from plymill_api.options import IdempotencyKey, Language, Options, SearchOptions
from plymill_api.problems import documented
from plymill_api.responses import Wait, stored_answers, wait_while
from plymill_api.service import TheService

router = APIRouter(prefix="/games", tags=["games"])


class GameOptions(SearchOptions):
    wait: Wait = 0
    language: Language = DEFAULT_LANGUAGE


class LookupOptions(Options):
    wait: Wait = 0
    model: ModelName | None = Field(None, description="Scores the game again, with no search.")
    language: Language = DEFAULT_LANGUAGE


@router.post(
    "",
    responses=stored_answers(Record, "game") | documented(400, 409, 413, 429, 507),
    openapi_extra=bodies.OPENAPI_BODY,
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
    preset, limits = options.allowed_preset(service.policy).name, service.limits

    def store(upload: bodies.Upload) -> str:
        upload.refuse_search_options(options)
        identity = f"live {preset} {options.model} {options.openings or ''}"
        submission = intake.Submission(
            owner,
            Queue.LIVE,
            preset,
            options.model,
            idempotency=upload.idempotency(idempotency_key, identity),
            openings=options.openings,
        )
        game, *others = islice(upload.games(limits), 2)
        if others:
            raise InputError("There is more than one game here. Send them to /v1/batches.")
        only = intake.Chunk([NewGame.of(game)], is_last=True)
        batch_id = intake.submit(service.database, submission, service.quota, only)
        service.wake_aggregator()
        return game_id(batch_id, 0)

    limit = limits.describe("max_game_bytes")
    async with bodies.receive(request, limits.max_game_bytes, limit) as upload:
        public_id = await run_in_threadpool(store, upload)
    record = await get_game(
        public_id, service, owner, LookupOptions(wait=options.wait, language=options.language)
    )
    response.headers["Location"] = f"/v1/games/{public_id}"
    if record.status == "pending":
        response.status_code = HTTPStatus.ACCEPTED
    return record


@router.get("/{game_id}", responses=documented(404))
async def get_game(
    game_id: str, service: TheService, owner: Owner, options: Annotated[LookupOptions, Query()]
) -> Record:
    """Return the record of any game of yours, sent alone or in a batch."""
    game = (service.database, owner, game_id)
    await wait_while(partial(results.is_pending, *game), options.wait)
    report = await run_in_threadpool(results.of_game, *game, options.model)
    return translated(report.record, options.language)
