"""The ledger's tables. A change here needs a revision in `plymill_migrations`.

Times are seconds since 1970, which SQLite and PostgreSQL store and compare alike. Games, records
and events are stored by `pack`, so their fields are a format that every later release must read.
"""

import zlib
from collections.abc import Callable
from enum import StrEnum
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
)

Stored = TypeVar("Stored")
_FASTEST = 1
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class UnreadUpload(StrEnum):
    """What became of the upload of a batch that was stopped while it was read."""

    KEPT = "kept"
    #: Revision 0001 kept neither the upload, nor whether it had been read to its end.
    LOST = "lost"


#: Batches and the cluster count the games that have ended in each of these.
FINAL_STATUSES = ("done", "no_moves", "rejected", "failed", "cancelled")

#: Conditions on `batches`. SQLite uses a partial index only for a query that has its very words.
UNREAD = "NOT is_read"
CANCELLING = "finished_at IS NULL AND (is_cancelled OR error IS NOT NULL)"

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)


# SQLite numbers rows by itself only for this very type, which there has 64 bits too.
_KEY = BigInteger().with_variant(Integer, "sqlite")


def _serial(name: str = "id") -> Column[int]:
    return Column(name, _KEY, primary_key=True)


def _counter(name: str) -> Column[Any]:
    return Column(name, BigInteger, nullable=False, server_default="0")


def _partial_index(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))


#: One row: the engine that new work is accepted for.
cluster = Table(
    "cluster",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("engine_name", Text),
    Column("engine_network", Text),
)

#: The cluster's counters. Each is the sum of its stripes, so that writers share no row.
totals = Table(
    "totals",
    metadata,
    Column("stripe", Integer, primary_key=True, autoincrement=False),
    *map(_counter, ("engine_positions", "cache_positions", "nodes", "retries")),
    *map(_counter, FINAL_STATUSES),
    # Those of the games that are pending.
    *map(_counter, ("live_positions", "bulk_positions")),
    *map(_counter, ("cached_units", "reused_units")),
)

#: An aggregator holds its games for as long as it renews its lease.
aggregators = Table(
    "aggregators",
    metadata,
    Column("name", Text, primary_key=True),
    Column("lease_until", Double, nullable=False),
    # An `aggregators.Status`, as JSON.
    Column("status", Text, nullable=False),
)

#: What an owner has pending for one engine and queue. The row goes with its last game.
shares = Table(
    "shares",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("owner", "engine", "queue")),
    *map(_counter, ("pending", "waiting")),
    Column("cost", Double, nullable=False),
    # The lowest is served next, and goes up by the cost of what it gets.
    Column("virtual_time", Double, nullable=False),
    Index("ix_shares_next", "engine", "queue", "virtual_time"),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    # Whose batches it sees: its own id, or that of the key which it replaces.
    Column("owner", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
    # Each `keys.Scope` that it has, with spaces between.
    Column("scopes", Text, nullable=False, server_default="read submit manage"),
    Column("expires_at", Double),
)

#: Each shows a game or a member's profile, for as long as the key that made it works.
links = Table(
    "links",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("key_id", Text, ForeignKey("api_keys.id")),
    Column("game", Text),
    Column("member", Text),
    Column("expires_at", Double, nullable=False),
    Index("ix_links_expiry", "expires_at"),
    Index("ix_links_member", "owner", "member"),
)

#: An owner without a row has a share of 1, and no quota or rate limit.
allowances = Table(
    "allowances",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("share", Double, nullable=False),
    Column("games_per_day", Integer),
    Column("requests_per_minute", Integer),
)

#: It outlives the batches that it counts.
usage = Table(
    "usage",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    *map(_counter, ("games_sent", "games", "positions", "nodes")),
)

#: A browser that has shown a key. Its cookie holds a token, and this the token's digest.
logins = Table(
    "logins",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("key_id", Text, ForeignKey("api_keys.id"), nullable=False),
    Column("expires_at", Double, nullable=False),
)

batches = Table(
    "batches",
    metadata,
    _serial("serial"),
    Column("id", Text, nullable=False, unique=True),
    Column("owner", Text, nullable=False),
    Column("queue", Text, nullable=False),
    Column("name", Text),
    Column("preset", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("finished_at", Double),
    Column("is_read", Boolean, nullable=False),
    Column("reader_until", Double, nullable=False, server_default="0"),
    Column("is_cancelled", Boolean, nullable=False),
    Column("is_deleted", Boolean, nullable=False),
    Column("error", Text),
    Column("idempotency_key", Text),
    Column("request_digest", Text),
    Column("webhook_url", Text),
    Column("webhook_secret", Text),
    *map(_counter, ("total", "pending", *FINAL_STATUSES, "positions", "positions_pending")),
    # The highest `finish_order` given to one of its games.
    _counter("finishes"),
    Column("kind", Text, nullable=False),
    # The digest of the stored openings that its games use.
    Column("openings", Text),
    # An `UnreadUpload`, and the fewest games that are left in it.
    Column("unread", Text),
    Column("unread_games", BigInteger),
    # The event whose games it searches. It is deleted with that event, and not before.
    Column("event_id", Text),
    # The engine that it was accepted for, or "" until the cluster has one.
    Column("engine", Text, nullable=False, server_default=""),
    # The nodes that one of its positions is expected to take.
    Column("position_cost", Double, nullable=False, server_default="0"),
    # How many of its pending games no aggregator holds, and the number of the first.
    _counter("waiting"),
    Column("first_waiting", Integer),
    # The rank of its `Priority`.
    Column("priority", Integer, nullable=False, server_default="1"),
    Column("is_paused", Boolean, nullable=False, server_default=false()),
    # While its games are being queued to be analysed again: the number of the last that was.
    Column("again_after", Integer),
    # The `RatingScale` that was asked for.
    Column("rating_scale", Text),
    UniqueConstraint("owner", "idempotency_key"),
    Index("ix_batches_owner", "owner", "queue", "serial"),
    Index("ix_batches_created", "owner", "created_at"),
    Index("ix_batches_finished", "finished_at", "owner"),
    Index("ix_batches_openings", "openings"),
    Index("ix_batches_event", "event_id"),
    _partial_index(
        "ix_batches_waiting",
        *("owner", "engine", "queue", "is_paused", "priority", "serial"),
        where="first_waiting IS NOT NULL",
    ),
    _partial_index("ix_batches_unread", "owner", "serial", where=UNREAD),
    _partial_index("ix_batches_again", "serial", where="again_after IS NOT NULL"),
    _partial_index("ix_batches_cancelling", "serial", where=CANCELLING),
    sqlite_autoincrement=True,
)

#: An upload, until it is read whole. Its chunks are stored before its batch, so no foreign key.
upload_chunks = Table(
    "upload_chunks",
    metadata,
    Column("batch_id", Text, primary_key=True),
    Column("file_number", Integer, primary_key=True),
    Column("chunk_number", Integer, primary_key=True),
    Column("file_name", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

games = Table(
    "games",
    metadata,
    _serial(),
    Column("batch_id", Text, ForeignKey("batches.id"), nullable=False),
    Column("number", Integer, nullable=False),
    # A `states.GameState`.
    Column("state", Text, nullable=False),
    Column("positions", Integer, nullable=False),
    # Who holds it while it is `searching`.
    Column("aggregator", Text),
    Column("finish_order", BigInteger),
    Column("error_code", Text),
    Column("error", Text),
    Column("game", LargeBinary, nullable=False),
    # In a batch that is not of games, the answer for the last position.
    Column("record", LargeBinary),
    UniqueConstraint("batch_id", "number"),
    Index("ix_games_state", "batch_id", "state", "number"),
    _partial_index("ix_games_aggregator", "aggregator", where="aggregator IS NOT NULL"),
    Index("ix_games_status", "state", "id"),
    Index("ix_games_finish", "batch_id", "finish_order"),
    sqlite_autoincrement=True,
)

_MEMBERS = ("white_member", "black_member")

#: A narrow row for each game, so that 50,000 can be sorted without unpacking one.
summaries = Table(
    "summaries",
    metadata,
    Column(
        "game_id",
        _KEY,
        ForeignKey("games.id", ondelete="CASCADE"),
        primary_key=True,
        autoincrement=False,
    ),
    Column("batch_id", Text, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("white", "black", "result")),
    # The names as `model.folding.folded` gives them.
    *(Column(name, Text, nullable=False) for name in ("white_key", "black_key")),
    Column("plies", Integer, nullable=False),
    Column("opening", Text),
    Column("opening_key", Text),
    Column("white_accuracy", Double),
    Column("black_accuracy", Double),
    Column("mistakes", Integer),
    Column("blunders", Integer),
    # Black made the rest.
    Column("white_mistakes", Integer),
    Column("white_blunders", Integer),
    _counter("warnings"),
    # The `SUMMARY_VERSION`, so that the games of an older release can be found.
    _counter("scoring"),
    # The `RESULT_VERSION` of its search.
    Column("result_version", Integer, nullable=False, server_default="1"),
    Column("owner", Text, nullable=False, server_default=""),
    # The sender's own id, and what is equal for all copies of the game.
    *(Column(name, Text) for name in ("own_id", "identity", *_MEMBERS)),
    Column("has_metadata", Boolean, nullable=False, server_default=false()),
    Index("ix_summaries_batch", "batch_id", "game_id"),
    Index("ix_summaries_owner", "owner", "game_id"),
    Index("ix_summaries_identity", "owner", "identity", "game_id"),
    *(
        _partial_index(
            f"ix_summaries_{side}", "owner", side, "game_id", where=f"{side} IS NOT NULL"
        )
        for side in _MEMBERS
    ),
)

#: What a profile needs of a scored game. In `summaries`, its size would slow every sort.
game_facts = Table(
    "game_facts",
    metadata,
    Column(
        "game_id",
        _KEY,
        ForeignKey("games.id", ondelete="CASCADE"),
        primary_key=True,
        autoincrement=False,
    ),
    # Each is a packed `SideFacts`, or null for a side without a judged move.
    Column("white", LargeBinary),
    Column("black", LargeBinary),
)

#: Free to evict: nothing refers to it.
unit_cache = Table(
    "unit_cache",
    metadata,
    _serial(),
    Column("key", Text, nullable=False, unique=True),
    Column("used_at", Double, nullable=False),
    Column("findings", LargeBinary, nullable=False),
    Column("is_reused", Boolean, nullable=False, server_default=false()),
    Index("ix_unit_cache_use", "is_reused", "used_at"),
    sqlite_autoincrement=True,
)

opening_sets = Table(
    "opening_sets",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    # Null until its first build has succeeded.
    Column("digest", Text),
    # The batch of a build under way, and why the last build failed.
    Column("build_id", Text),
    Column("error", Text),
)

opening_contents = Table(
    "opening_contents",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("summary", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

#: An erasure that is under way, among the owner's batches with these serials.
erasures = Table(
    "erasures",
    metadata,
    _serial(),
    Column("owner", Text, nullable=False),
    # Null for that of one game, which only waits for its upload to be read.
    Column("member", Text),
    # Makes new ids for the games that stay, from which the old ones cannot be told.
    Column("salt", Text, nullable=False),
    *(Column(name, BigInteger, nullable=False) for name in ("first_batch", "last_batch")),
    sqlite_autoincrement=True,
)

#: That a game or a batch has ended.
notifications = Table(
    "notifications",
    metadata,
    _serial("serial"),
    Column("owner", Text, nullable=False),
    # Its place in the owner's feed, once it is published.
    Column("position", BigInteger),
    Column("type", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("game_id", _KEY, ForeignKey("games.id", ondelete="CASCADE")),
    Column("batch_id", Text, ForeignKey("batches.id", ondelete="CASCADE")),
    # The `Batch` as it ended, in JSON.
    Column("batch", Text),
    Index("ix_notifications_feed", "owner", "position", "serial"),
    _partial_index("ix_notifications_game", "game_id", where="game_id IS NOT NULL"),
    _partial_index("ix_notifications_batch", "batch_id", where="batch_id IS NOT NULL"),
    sqlite_autoincrement=True,
)

endpoints = Table(
    "endpoints",
    metadata,
    Column("id", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("owner", "url", "topic", "secret")),
    Column("old_secret", Text),
    Column("old_secret_until", Double),
    Column("created_at", Double, nullable=False),
    Index("ix_endpoints_owner", "owner"),
)

#: A batch's own webhook has a `body`, and goes once it is settled. An endpoint's stays, as its log.
deliveries = Table(
    "deliveries",
    metadata,
    Column("id", Text, primary_key=True),
    Column("batch_id", Text, ForeignKey("batches.id", ondelete="CASCADE")),
    Column("owner", Text, nullable=False, server_default=""),
    Column("body", Text),
    _counter("attempts"),
    # Null once it is settled.
    Column("due_at", Double),
    Column("endpoint_id", Text, ForeignKey("endpoints.id")),
    Column("notification", _KEY, ForeignKey("notifications.serial", ondelete="CASCADE")),
    Column("tried_at", Double),
    Column("fault", Text),
    Index("ix_deliveries_due", "owner", "due_at"),
    Index("ix_deliveries_batch", "batch_id"),
    Index("ix_deliveries_log", "endpoint_id", "notification"),
    Index("ix_deliveries_notification", "notification"),
    _partial_index("ix_deliveries_waiting", "due_at", where="due_at IS NOT NULL"),
)


def pack(value: object) -> bytes:
    """Return *value* as JSON, deflated to about a fifth."""
    return zlib.compress(_adapter(type(value)).dump_json(value), _FASTEST)


def unpack(kind: type[Stored], packed: bytes) -> Stored:
    value: Stored = _adapter(kind).validate_json(zlib.decompress(packed))
    return value
