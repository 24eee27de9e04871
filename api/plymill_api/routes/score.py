"""Scoring as a service: games with evaluations in, records out, nothing stored."""

from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from plymill.model.choices import DEFAULT_MODEL, ModelName
from plymill.model.record import Report
from plymill.render.formats import render
from plymill.scoring.score import score_as_read
from plymill_api import bodies
from plymill_api.options import FormatOptions, ScaleOptions
from plymill_api.problems import documented
from plymill_api.responses import OPENAPI_REPORTS, stream
from plymill_api.service import Service, TheService

BLOCK_BYTES = 1 << 16

router = APIRouter(tags=["scoring"])


class ScoreOptions(FormatOptions, ScaleOptions):
    model: ModelName = DEFAULT_MODEL


@router.post(
    "/score",
    response_class=StreamingResponse,
    responses=OPENAPI_REPORTS | documented(400, 413, 507),
    openapi_extra=bodies.OPENAPI_BODY,
)
async def score_games(
    request: Request, service: TheService, options: Annotated[ScoreOptions, Query()]
) -> StreamingResponse:
    """Score games that already carry evaluations."""
    max_bytes = service.policy.max_score_bytes
    limit = f"the limit of {max_bytes:,} bytes (PLYMILL_MAX_SCORE_BYTES)"
    async with bodies.receive(request, max_bytes, limit) as body:
        scored = await run_in_threadpool(_score, service, body, options)
    return stream(_blocks(scored), options.format)


def _score(service: Service, body: bodies.Upload, options: ScoreOptions) -> IO[bytes]:
    """Write the whole answer first, so that a refusal can still have its own status."""
    limits = service.limits.model_copy(
        update={"max_unpacked_bytes": service.policy.max_score_bytes}
    )
    reports = (
        Report(
            score_as_read(game.on_scale(options.rating_scale), index, options.model),
            game.annotations,
        )
        for index, game in enumerate(body.games(limits))
    )
    answer = SpooledTemporaryFile(bodies.IN_MEMORY_BYTES)  # noqa: SIM115
    try:
        for chunk in render(
            reports, options.format, per_move=options.moves, language=options.language
        ):
            answer.write(chunk.encode())
    except BaseException:
        answer.close()
        raise
    return answer


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while block := file.read(BLOCK_BYTES):
            yield block
