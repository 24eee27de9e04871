"""The events' tables. A change here needs a revision in `plymill_migrations`."""

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from plymill.cluster.ledger.schema import metadata

#: Each is one row, so that it changes whole or not at all.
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
    # Separated by spaces. A batch may be deleted before its event, so there is no foreign key.
    Column("batch_ids", Text, nullable=False),
    Column("idempotency_key", Text),
    Column("request_digest", Text),
    # The state of the event and its batches that each of these two was made from.
    Column("report_version", Text, nullable=False),
    Column("screening_version", Text),
    # Deflated JSON. They come last, since SQLite reads a row from its start.
    *(Column(name, LargeBinary, nullable=False) for name in ("edit", "report", "content")),
    Column("gathered", LargeBinary, nullable=False),
    Column("screening", LargeBinary),
    UniqueConstraint("owner", "idempotency_key"),
    Index("ix_events_owner", "owner", "serial"),
    Index("ix_events_changed", "changed_at"),
    sqlite_autoincrement=True,
)

#: The events that an aggregator has yet to bring up to date.
outdated_events = Table(
    "outdated_events",
    metadata,
    Column("event_id", Text, ForeignKey("events.id", ondelete="CASCADE"), primary_key=True),
    # Why the last try failed.
    Column("fault", Text),
)
