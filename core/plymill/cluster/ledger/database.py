"""The connection to the ledger, on SQLite or PostgreSQL.

SQLite's writers take turns. PostgreSQL's do not, so a transaction locks what it reads before it
changes it: its rows, or a name with `lock`. Transactions are short. Reading games, planning and
scoring all happen outside them.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy
from sqlalchemy import (
    URL,
    Connection,
    Dialect,
    Double,
    Row,
    Select,
    Table,
    event,
    exc,
    func,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from plymill.cluster.ledger.private_files import make_private
from plymill.model.errors import SetupError, StorageFullError, UnavailableError

#: The most rows that one transaction changes, where there may be any number.
STEP_ROWS = 500

SQLITE_WAIT_SECONDS = 30
CONNECT_SECONDS = 5
# PostgreSQL ends a frozen writer's transaction before those who wait for its locks give up.
IDLE_SECONDS = 8
LOCK_SECONDS = 9
_BEGIN_WRITING = {
    "sqlite": "BEGIN IMMEDIATE",
    "postgresql": (
        f"SELECT set_config('idle_in_transaction_session_timeout', '{IDLE_SECONDS}s', true),"
        f" set_config('lock_timeout', '{LOCK_SECONDS}s', true)"
    ),
}
_POSTGRESQL_DISK_FULL = "53100"
# The classes of SQLSTATE for connections, read-only servers, logins, deadlocks, resources, locks,
# shutdowns and damage. Any other error is a fault in the statement.
_POSTGRESQL_OUTAGES = ("08", "25", "28", "3D", "40", "53", "55", "57", "58", "XX")
# A lock that was not had in time, and a deadlock.
_POSTGRESQL_LOCK_CONFLICTS = ("55P03", "40P01")
_SQLITE_FAULTS = ("SQLITE_ERROR", "SQLITE_CONSTRAINT", "SQLITE_MISMATCH", "SQLITE_TOOBIG")

AnyRow = Row[*tuple[Any, ...]]
Upsert = postgresql.Insert | sqlite.Insert
AnySelect = TypeVar("AnySelect", bound=Select[*tuple[Any, ...]])


class Database:
    def __init__(self, url: str) -> None:
        parsed = _parse(url)
        #: The address, fit to be shown.
        self.name = parsed.set(query={}).render_as_string(hide_password=True)
        #: Set when a write finds the disk full, and cleared by whoever sees that there is room.
        self.is_full = False
        self._begin_writing = _BEGIN_WRITING[parsed.get_backend_name()]
        #: None for a database on a server.
        self.file: Path | None = None
        if parsed.get_backend_name() == "sqlite":
            self.file = file = Path(str(parsed.database)).absolute()
            self._engine = sqlalchemy.create_engine(
                parsed, hide_parameters=True, connect_args={"timeout": SQLITE_WAIT_SECONDS}
            )
            event.listen(self._engine, "do_connect", lambda *_: make_private(file))
            event.listen(self._engine, "connect", _prepare_sqlite)
        else:
            # Here, as psycopg takes a tenth of a second to import.
            from plymill.cluster.ledger.postgres import TimedConnection

            self._engine = sqlalchemy.create_engine(
                parsed,
                hide_parameters=True,
                pool_pre_ping=True,
                connect_args={"connect_timeout": CONNECT_SECONDS, "keepalives_idle": IDLE_SECONDS},
            )
            event.listen(
                self._engine, "do_connect", lambda *call: TimedConnection.connect(**call[-1])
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
            connection.exec_driver_sql(self._begin_writing)
            yield connection

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        """Write with no deadline, and beside no other migration."""
        if self.file:
            with self.writing() as connection:
                yield connection
            return
        with self._plain_errors(), self._engine.begin() as connection:
            driver: Any = connection.connection.driver_connection
            driver.deadline_seconds = None
            connection.detach()
            lock(connection, "schema")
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
            if not _is_outage(error):
                raise
            if _is_disk_full(error.orig):
                self.is_full = True
                raise StorageFullError("The database's disk is full.") from error
            cause = str(error.orig).strip().partition("\n")[0]
            raise UnavailableError(
                f"The database cannot be used: {cause} ({self.name})."
            ) from error


class _Now(FunctionElement[float]):
    type = Double()
    inherit_cache = True


compiles(_Now, "postgresql")(lambda *_, **__: "date_part('epoch', clock_timestamp())")
compiles(_Now, "sqlite")(lambda *_, **__: "((julianday('now') - 2440587.5) * 86400)")
#: The database's clock, for leases, as the machines' own may differ.
NOW = _Now()


def lock(connection: Connection, *name: str) -> None:
    """Wait for any other transaction that has locked this *name*. Do it before locking rows."""
    if connection.dialect.name == "postgresql":
        number = func.hashtextextended(" ".join(("plymill", *name)), 0)
        connection.execute(select(func.pg_advisory_xact_lock(number)))


def limit_lock_wait(connection: Connection, seconds: float) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.set_config("lock_timeout", f"{seconds}s", True)))


def is_lock_conflict(error: BaseException) -> bool:
    """Say whether a transaction failed only because another was in its way."""
    cause = getattr(error.__cause__, "orig", None)
    return getattr(cause, "sqlstate", None) in _POSTGRESQL_LOCK_CONFLICTS


def unlocked(query: AnySelect, table: Table | None = None) -> AnySelect:
    """Have *query* lock the rows that it finds, and skip those that another writer has locked."""
    return query.with_for_update(skip_locked=True, of=table)


def upsert(dialect: Dialect, table: Table) -> Upsert:
    """Return an insert that can be told what to do on a conflict."""
    return postgresql.insert(table) if dialect.name == "postgresql" else sqlite.insert(table)


def count_up_to(connection: Connection, query: Select[*tuple[Any, ...]], most: int) -> int:
    counting = select(func.count()).select_from(query.limit(most).subquery())
    return connection.execute(counting).scalar_one()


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


def _is_outage(error: exc.DBAPIError) -> bool:
    """Tell what waiting may mend from a fault of ours, which must not be hidden."""
    is_connecting = error.statement is None and isinstance(error, exc.OperationalError)
    if is_connecting or error.connection_invalidated:
        return True
    if name := getattr(error.orig, "sqlite_errorname", None):
        return not name.startswith(_SQLITE_FAULTS)
    return (getattr(error.orig, "sqlstate", None) or "").startswith(_POSTGRESQL_OUTAGES)


def _is_disk_full(error: BaseException | None) -> bool:
    return (
        getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(error, "sqlstate", None) == _POSTGRESQL_DISK_FULL
    )
