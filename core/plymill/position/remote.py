"""Analysing a position on a server."""

import uuid
from collections.abc import Callable

from plymill.connection import Connection
from plymill.position.report import PositionReport
from plymill.position.request import PositionRequest

WAIT_SECONDS = 5


def request_position(
    connection: Connection,
    request: PositionRequest,
    on_stall: Callable[[str], None] = lambda _: None,
) -> PositionReport:
    """Return the report once it is `done` or `failed`. However often it is sent, it is run once."""
    wait = {"wait": WAIT_SECONDS}
    report = connection.fetch(
        PositionReport,
        "POST",
        "/v1/positions",
        params=wait,
        json=request.model_dump(mode="json", exclude_defaults=True),
        headers={"Idempotency-Key": str(uuid.uuid4())},
    )
    stall = None
    while report.status == "pending":
        if report.stalled and report.stalled != stall:
            on_stall(report.stalled)
        stall = report.stalled
        report = connection.fetch(PositionReport, "GET", f"/v1/positions/{report.id}", params=wait)
    return report
