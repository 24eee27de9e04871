"""Analysing a position on a server."""

import time
from collections.abc import Callable
from math import inf

from plymill.client.connection import Connection, once
from plymill.model.position import PositionReport, PositionRequest

WAIT_SECONDS = 5


def request_position(
    connection: Connection,
    request: PositionRequest,
    on_poll: Callable[[PositionReport], None] = lambda _: None,
    deadline: float = inf,
) -> PositionReport:
    """Return the report once it has ended, or as it stands at *deadline*, on the monotonic clock.

    However often it is sent, it is run once.
    """
    report = connection.fetch(
        PositionReport,
        "POST",
        "/v1/positions",
        json=request.model_dump(mode="json", exclude_defaults=True),
        headers=once(),
    )
    while report.status == "pending" and (left := deadline - time.monotonic()) > 0:
        wait = {"wait": min(WAIT_SECONDS, left)}
        report = connection.fetch(PositionReport, "GET", f"/v1/positions/{report.id}", params=wait)
        on_poll(report)
    return report
