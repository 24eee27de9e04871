"""Holding a request open until its work has ended."""

import asyncio
import time
from collections.abc import Callable
from typing import Annotated

from fastapi.concurrency import run_in_threadpool
from pydantic import Field

MAX_WAIT_SECONDS = 300
POLL_SECONDS = 0.1

Wait = Annotated[
    float, Field(ge=0, le=MAX_WAIT_SECONDS, description="Seconds to wait for the analysis to end.")
]


async def wait_while(is_pending: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and await run_in_threadpool(is_pending):
        await asyncio.sleep(POLL_SECONDS)
