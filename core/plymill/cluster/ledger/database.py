"""The connection to the ledger, on SQLite or PostgreSQL.

Writers take turns, on PostgreSQL as they must on SQLite. So a transaction may read and then write
with no further locking, and the two databases behave alike. Transactions are kept short to match:
reading games, planning and scoring all happen outside them.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy import URL, Connection, Row, Select, event, exc

from plymill.cluster.ledger.private_files import make_private
from plymill.model.errors import SetupError, StorageFullError, UnavailableError

WAIT_SECONDS = 30
CONNECT_SECONDS = 5
# "plymill" in ASCII, to stay clear of other programs' advisory locks.
_WRITERS_LOCK = int.from_bytes(b"plymill")
# The time-outs keep a frozen writer from stopping all others.
_LOCK_STATEMENTS = {
    "sqlite": "BEGIN IMMEDIATE",
    "postgresql": (
        f"SELECT set_config('idle_in_transaction_session_timeout', '{WAIT_SECONDS // 2}s', true),"
        f" set_config('lock_timeout', '{WAIT_SECONDS}s', true),"
        f" pg_advisory_xact_lock({_WRITERS_LOCK})"
    ),
}
_POSTGRESQL_DISK_FULL = "53100"


AnyRow = Row[*tuple[Any, ...]]


class Database:
    def __init__(self, url: str) -> None:
        parsed = _parse(url)
        #: The address, fit to be shown.
        self.name = parsed.set(query={}).render_as_string(hide_password=True)
        self._lock_statement = _LOCK_STATEMENTS[parsed.get_backend_name()]
        #: None for a database on a server.
        self.file: Path | None = None
        if parsed.get_backend_name() == "sqlite":
            self.file = file = Path(str(parsed.database)).absolute()
            self._engine = sqlalchemy.create_engine(
                parsed, hide_parameters=True, connect_args={"timeout": WAIT_SECONDS}
            )
            event.listen(self._engine, "do_connect", lambda *_: make_private(file))
            event.listen(self._engine, "connect", _prepare_sqlite)
        else:
            self._engine = sqlalchemy.create_engine(
                parsed,
                hide_parameters=True,
                pool_pre_ping=True,
                connect_args={"connect_timeout": CONNECT_SECONDS, "keepalives_idle": WAIT_SECONDS},
            )

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Each statement sees all that was committed before it."""
        with self._plain_errors(), self._engine.connect() as connection:
            yield connection
            # A rollback would make psycopg forget its prepared statements.
            connection.commit()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._plain_errors(), self._engine.begin() as connection:
            connection.exec_driver_sql(self._lock_statement)
            yield connection

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except exc.TimeoutError as error:
            raise UnavailableError("The database is too busy to answer.") from error
        except exc.DBAPIError as error:
            is_outage = isinstance(error, exc.OperationalError | exc.InterfaceError)
            if not (is_outage or error.connection_invalidated or type(error) is exc.DatabaseError):
                raise
            if _is_disk_full(error.orig):
                raise StorageFullError("The database's disk is full.") from error
            cause = str(error.orig).strip().partition("\n")[0]
            raise UnavailableError(
                f"The database cannot be used: {cause} ({self.name})."
            ) from error


def newest_first(
    connection: Connection, query: Select[*tuple[Any, ...]], before: int | None, limit: int
) -> tuple[Sequence[AnyRow], int | None]:
    """Return the newest rows before the cursor *before*, and the next cursor if any are left."""
    serial = query.selected_columns.serial
    if before is not None:
        query = query.where(serial < before)
    rows = connection.execute(query.order_by(serial.desc()).limit(limit + 1)).all()
    return rows[:limit], rows[limit - 1].serial if len(rows) > limit else None


def _parse(url: str) -> URL:
    try:
        parsed = sqlalchemy.make_url(url)
    except (exc.ArgumentError, ValueError):
        parsed = None
    if parsed and "@" in (parsed.host or ""):
        raise SetupError("Percent-encode the password in the database URL, as %40 for @.")
    # Hosting services hand out postgres://, which SQLAlchemy does not know.
    if parsed and parsed.get_backend_name() in ("postgres", "postgresql"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed and parsed.drivername == "sqlite" and parsed.database not in (None, "", ":memory:"):
        return parsed
    raise SetupError(
        "The database URL must look like postgresql://user:password@host/name or sqlite:///path."
    )


def _prepare_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    # The driver would begin a transaction only at its first write, after the reads it rests on.
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
    # Only some builds overwrite what is deleted unasked.
    connection.execute("PRAGMA secure_delete = ON")


def _is_disk_full(error: BaseException | None) -> bool:
    return (
        getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(error, "sqlstate", None) == _POSTGRESQL_DISK_FULL
    )
