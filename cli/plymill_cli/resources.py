"""What a command opens from its options: the settings, the backend and the ledger."""

import logging
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from plymill_cli.messages import say

if TYPE_CHECKING:
    from plymill.cluster.ledger.database import Database
    from plymill.local.protocol import Backend
    from plymill.settings import Settings

# An engine idles while its thread waits for one that reads or scores. The default is 5 ms.
THREAD_SWITCH_SECONDS = 0.0005


def settings_of(context: typer.Context) -> "Settings":
    """Return the settings, with those of the command's options that are named as one."""
    from plymill.settings import Settings, load

    return load(Settings, **{name: context.params.get(name) for name in Settings.model_fields})


@contextmanager
def open_backend(context: typer.Context, *, patience: float | None = None) -> "Iterator[Backend]":
    """Yield the server that `--server` names, or else this machine. *patience* is the `Client`'s.

    A command that has no `--jobs` runs one engine.
    """
    settings = settings_of(context)
    if settings.server:
        from plymill.client.backend import ServerBackend

        with ServerBackend(settings.server, settings.api_key, patience=patience) as server:
            yield server
        return

    from plymill.engine.cpus import place
    from plymill.local.backend import ONE_ENGINE, LocalBackend

    logging.basicConfig(format="%(message)s")
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    has_jobs = "jobs" in context.params
    placement = place(context.params["jobs"], settings.cpus) if has_jobs else ONE_ENGINE
    yield LocalBackend(settings, placement)


@contextmanager
def open_ledger(settings: "Settings") -> "Iterator[Database]":
    from plymill.cluster.ledger.database import Database
    from plymill_migrations.schema import require_current

    with closing(Database(settings.ledger_url())) as database:
        require_current(database)
        yield database


def tell_of_copy(copy: Path) -> None:
    say(f"Before migrating the ledger, copied it to {copy}")
