"""Games: finding and erasing any, and sending one to be searched ahead of all batches."""

import logging
from datetime import datetime
from functools import partial
from http import HTTPStatus
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from plymill.cluster.ledger import erasure, intake, lookup, results
from plymill.cluster.ledger.states import NewGame
from plymill.model.batch import Queue, game_id
from plymill.model.choices import ModelName
from plymill.model.errors import InputError
from plymill.model.members import Erasure, GamePage
from plymill.model.record import Record, Status
from plymill.wording.language import DEFAULT_LANGUAGE
from plymill.wording.records import translated
from plymill_api import bodies
from plymill_api.access import Owner
from plymill_api.options import (
    IdempotencyKey,
    Language,
    Member,
    OwnId,
    PageOptions,
    ScaleOptions,
    SearchOptions,
)
from plymill_api.problems import documented
from plymill_api.responses import PENDING_ERASURE, Wait, stored_answers, wait_while
from plymill_api.service import TheService

router = APIRouter(prefix="/games", tags=["games"])
log = logging.getLogger(__name__)


class GameOptions(SearchOptions, ScaleOptions):
    wait: Wait = 0
    language: Language = DEFAULT_LANGUAGE


class LookupOptions(ScaleOptions):
    wait: Wait = 0
    model: ModelName | None = Field(None, description="Scores the game again, with no search.")
    language: Language = DEFAULT_LANGUAGE


class FindOptions(PageOptions):
    member: Member | None = Field(None, description="A game that was sent twice then stands once.")
    game_id: OwnId | None = Field(None, description="Your own id for the game.")
    batch: str | None = Field(None, pattern="^[0-9a-f]+$", max_length=100)
    status: Status | None = None
    since: datetime | None = Field(None, description="Only batches sent since. UTC by default.")


@router.get("")
def list_games(
    service: TheService, owner: Owner, options: Annotated[FindOptions, Query()]
) -> GamePage:
    """Find your games in all batches, the newest first. They come without their moves."""
    filters = lookup.Filters(**options.model_dump(exclude={"cursor", "limit"}))
    return lookup.page(service.database, owner, filters, options.cursor, options.limit)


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
        scale = f" on {options.rating_scale}" if options.rating_scale else ""
        identity = f"live {preset} {options.model} {options.openings or ''}{scale}"
        submission = intake.Submission(
            owner,
            Queue.LIVE,
            preset,
            options.model,
            idempotency=upload.idempotency(idempotency_key, identity),
            openings=options.openings,
            rating_scale=options.rating_scale,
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
    report = await run_in_threadpool(results.of_game, *game, options.model, options.rating_scale)
    return translated(report.record, options.language)


@router.delete("/{game_id}", responses=PENDING_ERASURE | documented(404, 409, 507))
def erase_game(game_id: str, response: Response, service: TheService, owner: Owner) -> Erasure:
    """Erase the game. A batch that has no other goes with it."""
    outcome = erasure.erase_game(service.database, owner, game_id)
    log.info("Erased a game", extra={"game": game_id})
    if outcome.status == "pending":
        response.status_code = HTTPStatus.ACCEPTED
    return outcome
