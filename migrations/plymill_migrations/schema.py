"""Bringing a ledger's schema up to date, and refusing one that this release cannot use.

A revision's name says who else can use the ledger. Releases made for `0007` go on working at the
minor revisions `0007.1` and `0007.2`, so those may run under load. At `0008` they stop.
"""

import logging
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from itertools import chain, count
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_fixed

from plymill.cluster.ledger.database import Database, is_lock_conflict, limit_lock_wait
from plymill.cluster.ledger.private_files import OWNER_ONLY
from plymill.model.errors import SetupError

# While a migration waits for a table, as behind a backup, everyone else waits behind it.
LOCK_SECONDS = 1.0
RETRY_SECONDS = 5.0
PATIENCE_SECONDS = 300.0

log = logging.getLogger(__name__)


def upgrade(
    database: Database,
    *,
    is_asked: bool = True,
    on_copy: Callable[[Path], None] = lambda _: None,
) -> bool:
    """Apply the missing revisions, all or none, and say whether there were any.

    There is no way back, so a SQLite ledger is copied first. Any other that has a schema is
    migrated only if that *is_asked* for.
    """
    retrying = Retrying(
        retry=retry_if_exception(is_lock_conflict),
        wait=wait_fixed(RETRY_SECONDS),
        stop=stop_after_delay(PATIENCE_SECONDS),
        before_sleep=lambda _: log.warning("A table is in use, as by a backup. Trying again."),
        reraise=True,
    )
    return retrying(_try_upgrade, database, is_asked, on_copy)


def _try_upgrade(database: Database, is_asked: bool, on_copy: Callable[[Path], None]) -> bool:
    with database.migrating() as connection:
        limit_lock_wait(connection, LOCK_SECONDS)
        is_behind = not _is_current(connection)
        if is_behind and (revision := _revision(connection)):
            if database.file:
                on_copy(_copy_ledger(database.file, revision))
            elif not is_asked:
                raise SetupError(
                    f"The schema of {database.name} is an older release's, and a migration cannot "
                    "be undone. Back the database up, then run `plymill db upgrade`."
                )
        if is_behind:
            command.upgrade(alembic_config(connection), "head")
        return is_behind


def require_current(database: Database) -> None:
    with database.reading() as connection:
        if not _is_current(connection):
            raise SetupError(
                f"The schema of {database.name} is missing or old. Run `plymill db upgrade`."
            )


def _is_current(connection: Connection) -> bool:
    found, known = _revision(connection), _known_revisions()
    if not found or found in known:
        return found == known[0]
    if found.partition(".")[0] != known[0].partition(".")[0]:
        raise SetupError(
            f"The database is at revision {found}, of a newer plymill. Upgrade plymill here too."
        )
    return True


@cache
def _known_revisions() -> tuple[str, ...]:
    """The newest comes first. They are read once, as a new release may replace the files."""
    scripts = ScriptDirectory.from_config(alembic_config())
    return tuple(script.revision for script in scripts.walk_revisions())


def _revision(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def _copy_ledger(ledger: Path, revision: str) -> Path:
    """Copy *ledger* to a new file beside it. Hold the writers' lock, so that nothing is missed."""
    stem = f"{ledger.name}.{revision}"
    names = chain([f"{stem}.backup"], (f"{stem}-{number}.backup" for number in count(2)))
    copy = next(path for path in map(ledger.with_name, names) if not path.exists())
    # A copy that broke off must not pass for a whole one.
    partial = ledger.with_name(f"{ledger.name}.partial")
    try:
        partial.unlink(missing_ok=True)
        partial.touch(OWNER_ONLY, exist_ok=False)
        with closing(sqlite3.connect(ledger)) as source:
            source.execute("VACUUM INTO ?", (str(partial),))
        return partial.rename(copy)
    except (OSError, sqlite3.Error) as error:
        with suppress(OSError):
            partial.unlink()
        cause = getattr(error, "strerror", None) or error
        raise SetupError(
            f"The ledger was not migrated, as it could not be copied to {copy} first: {cause}."
        ) from error
