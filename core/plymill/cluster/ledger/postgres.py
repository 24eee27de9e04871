"""A PostgreSQL connection that gives up on a server which has gone silent.

The server's own time-outs cannot cover that, and TCP's keep-alives miss a frozen server or proxy.
"""

import time
from typing import Any

import psycopg
from psycopg.abc import RV, PQGen

#: Longer than the wait for a lock, so that the server can name that cause itself.
DEADLINE_SECONDS = 12.0


class TimedConnection(psycopg.Connection[Any]):
    deadline_seconds: float | None = DEADLINE_SECONDS

    def wait(self, gen: PQGen[RV], interval: float = 0.1, timeout: float | None = None) -> RV:
        started, timeout = time.monotonic(), timeout or self.deadline_seconds
        try:
            return super().wait(gen, interval, timeout)
        except psycopg.OperationalError:
            if timeout is None or time.monotonic() - started < timeout:
                raise
            # A late answer would be taken for that of the next statement.
            self.close()
            raise psycopg.OperationalError(f"no answer in {timeout:g} seconds") from None
