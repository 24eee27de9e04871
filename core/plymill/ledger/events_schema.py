"""The table of events. Each is one row, so that it changes whole or not at all."""

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Double,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    delete,
)

from plymill.ledger.schema import metadata

events = Table(
    "events",
    metadata,
    Column("serial", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("owner", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("changed_at", Double, nullable=False),
    # Goes up with each edit, so that nothing made from an older content is stored.
    Column("revision", Integer, nullable=False),
    *(Column(name, Integer, nullable=False) for name in ("players", "games", "rounds", "errors")),
    # Parted by spaces. A batch may be deleted before its event, so there is no foreign key.
    Column("batch_ids", Text, nullable=False),
    Column("idempotency_key", Text),
    Column("request_digest", Text),
    # The state of the event and its batches that each of these two was made from.
    Column("report_stamp", Text, nullable=False),
    Column("screening_stamp", Text),
    # Deflated JSON. They come last, since SQLite reads a row from its start.
    *(Column(name, LargeBinary, nullable=False) for name in ("edit", "report", "content")),
    Column("gathered", LargeBinary, nullable=False),
    Column("screening", LargeBinary),
    UniqueConstraint("owner", "idempotency_key"),
    Index("ix_events_owner", "owner", "serial"),
    Index("ix_events_changed", "changed_at"),
    sqlite_autoincrement=True,
)


def erase_expired_events(connection: Connection, oldest: float) -> None:
    """Erase the events that have not been changed since *oldest*. Their batches expire apart."""
    connection.execute(delete(events).where(events.c.changed_at < oldest))
