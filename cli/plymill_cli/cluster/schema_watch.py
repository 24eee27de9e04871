"""Stopping a role whose ledger has been migrated beyond what its release can use."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from plymill.cluster.ledger.database import Database
from plymill.model.errors import SetupError, UnavailableError
from plymill_migrations.schema import require_current

WATCH_SECONDS = 1.0


@contextmanager
def watching_schema(database: Database) -> Iterator[None]:
    """Stop the role as SIGTERM does, and raise the cause in place of any error that followed."""
    has_ended = threading.Event()
    refusals: list[SetupError] = []

    def watch() -> None:
        while not has_ended.wait(WATCH_SECONDS):
            try:
                require_current(database)
            except UnavailableError:
                continue
            except SetupError as error:
                refusals.append(error)
                os.kill(os.getpid(), signal.SIGTERM)
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        has_ended.set()
        if refusals:
            raise refusals[0]
