"""Answering: streaming reports, waiting for work to end, and telling OpenAPI of both."""

import asyncio
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any

from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from plymill.model.choices import Format
from plymill.model.members import Erasure
from plymill.render.formats import MEDIA_TYPES

#: What OpenAPI is told of a route's answers, by status.
Responses = dict[int | str, dict[str, Any]]

_RECORDS = {"type": "array", "items": {"$ref": "#/components/schemas/Record"}}
OPENAPI_REPORTS: Responses = {
    200: {
        "description": "A record for each game, in the format asked for.",
        "content": {
            media_type.partition(";")[0]: {"schema": _RECORDS} if format == Format.JSON else {}
            for format, media_type in MEDIA_TYPES.items()
        },
    }
}

PENDING_ERASURE: Responses = {202: {"model": Erasure, "description": "It goes on by itself."}}

MAX_WAIT_SECONDS = 300
POLL_SECONDS = 0.1
Wait = Annotated[
    float, Field(ge=0, le=MAX_WAIT_SECONDS, description="Seconds to wait for the analysis to end.")
]


def stream(
    chunks: Iterable[str | bytes], format: Format, headers: Mapping[str, str] | None = None
) -> StreamingResponse:
    # Reports hold users' text, which a browser must not take for a page.
    safe = {"X-Content-Type-Options": "nosniff", **(headers or {})}
    return StreamingResponse(chunks, headers=safe, media_type=MEDIA_TYPES[format])


def with_header(name: str, kind: str, description: str) -> dict[str, Any]:
    """Return the part of an OpenAPI response that promises a header of the JSON type *kind*."""
    header = {"description": description, "required": True, "schema": {"type": kind}}
    return {"headers": {name: header}}


def stored_answers(kind: type[BaseModel], noun: str) -> Responses:
    """Document a submission that answers with its result, or as pending once the wait is over."""
    location = with_header("Location", "string", f"The {noun}'s path.")
    pending = {"model": kind, "description": "Stored, and still pending."}
    return {200: location, 202: pending | location}


async def wait_while(is_pending: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and await run_in_threadpool(is_pending):
        await asyncio.sleep(POLL_SECONDS)
