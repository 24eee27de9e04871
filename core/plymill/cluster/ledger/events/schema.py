"""The events' tables. A change here needs a revision in `plymill_migrations`."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from plymill.cluster.ledger.schema import metadata

#: Each event as it stands. Whoever changes it, or its rows below, first locks its row here.
events = Table(
    "events",
    metadata,
    Column("serial", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("owner", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("changed_at", Double, nullable=False),
    # That of its latest edit.
    Column("revision", Integer, nullable=False),
    *(Column(name, Integer, nullable=False) for name in ("players", "games", "rounds", "errors")),
    # Those that search its present games, separated by spaces.
    Column("batch_ids", Text, nullable=False),
    Column("idempotency_key", Text),
    Column("request_digest", Text),
    # The state of the event and its batches that each of these two was made from.
    Column("report_version", Text, nullable=False),
    Column("screening_version", Text),
    # Deflated JSON. A report of no bytes is made when it is first read.
    *(Column(name, LargeBinary, nullable=False) for name in ("report", "gathered")),
    Column("screening", LargeBinary),
    UniqueConstraint("owner", "idempotency_key"),
    Index("ix_events_owner", "owner", "serial"),
    Index("ix_events_changed", "changed_at"),
    sqlite_autoincrement=True,
)


def _event_id() -> Column[str]:
    return Column("event_id", Text, ForeignKey("events.id", ondelete="CASCADE"), primary_key=True)


#: Every version of every game. A row never changes, and stays until its event is deleted.
event_games = Table(
    "event_games",
    metadata,
    _event_id(),
    Column("key", Integer, primary_key=True),
    # JSON, not deflated, since every edit reads all of them.
    Column("entry", Text, nullable=False),
    # Null where an older release kept no moves.
    Column("game", LargeBinary),
)

#: The history. Each edit has the whole state that it left, so that any one can be taken back.
event_edits = Table(
    "event_edits",
    metadata,
    _event_id(),
    Column("revision", Integer, primary_key=True),
    Column("made_at", Double, nullable=False),
    Column("action", Text, nullable=False),
    # The edit that this one took back, and whether it has been taken back itself.
    Column("undoes", Integer),
    Column("is_undone", Boolean, nullable=False),
    # The digest of the stored openings in its setup, which are kept for it.
    Column("openings", Text),
    # The edit that holds its setup, since most edits leave that as it was.
    Column("setup_revision", Integer, nullable=False),
    *(Column(name, LargeBinary, nullable=False) for name in ("edit", "listing")),
    Column("setup", LargeBinary),
    Index("ix_event_edits_openings", "openings"),
)

#: The events that an aggregator has yet to bring up to date.
outdated_events = Table(
    "outdated_events",
    metadata,
    _event_id(),
    # Why the last try failed.
    Column("fault", Text),
    # An aggregator's lease while it works on the event, and then the pause before the next turn.
    Column("claimed_until", Double, nullable=False, server_default="0"),
    Column("wants_screening", Boolean, nullable=False, server_default=false()),
)
