"""Holding a request open until its work has ended."""

import asyncio
import time
from collections.abc import Callable
from typing import Annotated, Any

from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from plymill_api.headers import with_header

MAX_WAIT_SECONDS = 300
POLL_SECONDS = 0.1

Wait = Annotated[
    float, Field(ge=0, le=MAX_WAIT_SECONDS, description="Seconds to wait for the analysis to end.")
]


def stored_answers(kind: type[BaseModel], noun: str) -> dict[int | str, dict[str, Any]]:
    """Document a submission that answers with its result, or as pending once the wait is over."""
    location = with_header("Location", "string", f"The {noun}'s path.")
    pending = {"model": kind, "description": "Stored, and still pending."}
    return {200: location, 202: pending | location}


async def wait_while(is_pending: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and await run_in_threadpool(is_pending):
        await asyncio.sleep(POLL_SECONDS)
