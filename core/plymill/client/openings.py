"""The sets that a key has on a server."""

import time
from collections.abc import Callable

from plymill.client.connection import POLL_SECONDS, Connection
from plymill.model.openings import Build, BuildRequest, SetList, SetSummary, checked_name


def build(
    connection: Connection, name: str, request: BuildRequest, on_progress: Callable[[Build], None]
) -> SetSummary:
    """Start the build, or join it if it is under way, and return once it has ended."""
    summary = connection.fetch(SetSummary, "PUT", _path(name), json=request.model_dump())
    while summary.build:
        on_progress(summary.build)
        time.sleep(POLL_SECONDS)
        summary = connection.fetch(SetSummary, "GET", _path(name))
    return summary


def summaries(connection: Connection) -> list[SetSummary]:
    return connection.fetch(SetList, "GET", "/v1/openings").sets


def remove(connection: Connection, name: str) -> None:
    with connection.request("DELETE", _path(name)):
        pass


def _path(name: str) -> str:
    return f"/v1/openings/{checked_name(name)}"
