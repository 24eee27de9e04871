"""What holds for the whole cluster: its engine, its health and its backlog."""

import secrets
import time
from collections import Counter
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, text, update

from plymill.cluster.ledger import aggregators, shares, states, totals
from plymill.cluster.ledger.database import STEP_ROWS, Database, count_up_to
from plymill.cluster.ledger.schema import (
    FINAL_STATUSES,
    UNREAD,
    batches,
    cluster,
    deliveries,
    games,
    upload_chunks,
)
from plymill.cluster.ledger.schema import shares as share_rows
from plymill.cluster.ledger.uploads import CHUNK_BYTES
from plymill.model.batch import Queue
from plymill.planning.unit import EngineId

NO_AGGREGATOR = "No aggregator is running. Start one with `plymill aggregator`."
INCOMPATIBLE_WORKERS = (
    "The workers and the aggregators are of releases that cannot work together. "
    "Give every role the same release."
)
PROBE_BYTES = 32 << 10
# A share's cost is a running sum. With all of its batches paused, rounding may leave so much.
ROUNDING_NODES = 100
# Counting further would take a time that grows with the backlog.
MOST_COUNTED = 10_000


@dataclass(frozen=True, slots=True)
class ClusterState:
    #: The engine that new work is accepted for.
    engine: EngineId | None
    aggregators: list[aggregators.Status]

    @property
    def has_aggregator(self) -> bool:
        return bool(self.aggregators)

    @property
    def slots(self) -> dict[str, int] | None:
        """Each engine's slots, or None if no aggregator can use Redis to count them."""
        counts = {each.protocol: each.slots for each in self.aggregators if each.slots is not None}
        return sum(map(Counter, counts.values()), Counter[str]()) if counts else None

    @property
    def is_disk_full(self) -> bool:
        return any(each.is_disk_full for each in self.aggregators)

    @property
    def positions_per_second(self) -> float:
        return max((each.positions_per_second for each in self.aggregators), default=0.0)

    def cost_per_second(self, engine: str) -> float:
        return sum(each.cost_per_second.get(engine, 0) for each in self.aggregators)

    @property
    def stall(self) -> str | None:
        """Why a new game could make no progress now, if it could not."""
        return self.stall_of(str(self.engine or ""))

    def stall_of(self, engine: str) -> str | None:
        """Return why a batch that was accepted for *engine* can make no progress, if it cannot."""
        if not self.aggregators:
            return NO_AGGREGATOR
        if self.is_disk_full:
            return "The database's disk is full."
        if self.slots is None:
            return "The aggregator cannot use Redis."
        if self.slots.get(engine or str(self.engine)):
            return None
        if not self.slots and any(each.incompatible_slots for each in self.aggregators):
            return INCOMPATIBLE_WORKERS
        needed = f" with {engine}" if engine else ""
        advice = f"No worker{needed} is running. Start one with `plymill worker`"
        if engine and self.slots:
            return f"{advice}, or run `plymill engine pin --unfinished` where a worker is."
        return f"{advice}."


@dataclass(frozen=True, slots=True)
class Figures:
    """What the metrics show of the ledger."""

    #: By the names of the columns of `totals`.
    totals: dict[str, int]
    unread_uploads: int
    webhooks: int
    #: Those that pending games were accepted for.
    engines: set[str]
    #: What the games that are not paused are expected to take, by engine. "" is for any.
    queued_nodes: dict[str, float] = field(default_factory=dict)

    @property
    def pending_positions(self) -> dict[str, int]:
        return {queue.value: self.totals[f"{queue}_positions"] for queue in Queue}

    @property
    def games(self) -> dict[str, int]:
        return {status: self.totals[status] for status in FINAL_STATUSES}


_PIN = select(cluster)
_QUEUED_NODES = (
    select(share_rows.c.engine, func.sum(share_rows.c.cost))
    .where(share_rows.c.cost > ROUNDING_NODES)
    .group_by(share_rows.c.engine)
)


def pin(connection: Connection) -> EngineId | None:
    row = connection.execute(_PIN).one()
    return EngineId(row.engine_name, row.engine_network) if row.engine_name else None


def state(connection: Connection) -> ClusterState:
    return ClusterState(pin(connection), aggregators.alive(connection))


def read_state(database: Database) -> ClusterState:
    with database.reading() as connection:
        return state(connection)


def probe(database: Database) -> ClusterState:
    """Return the state, having shown that the ledger can store more."""
    found = read_state(database)
    # A full disk still has room for small writes, in pages that were freed.
    size = CHUNK_BYTES if database.is_full or found.is_disk_full else PROBE_BYTES
    row = {"batch_id": secrets.token_hex(), "file_number": 0, "chunk_number": 0, "file_name": ""}
    with database.writing() as connection:
        content = secrets.token_bytes(size)
        connection.execute(
            insert(upload_chunks).values(**row, created_at=time.time(), content=content)
        )
        connection.execute(delete(upload_chunks).filter_by(**row))
    database.is_full = False
    return found


def figures(database: Database) -> Figures:
    is_due = deliveries.c.due_at.is_not(None)
    with database.reading() as connection:
        return Figures(
            totals.read(connection),
            count_up_to(connection, select(batches.c.owner).where(text(UNREAD)), MOST_COUNTED),
            count_up_to(connection, select(deliveries.c.id).where(is_due), MOST_COUNTED),
            shares.engines(connection) - {""},
            dict(connection.execute(_QUEUED_NODES).all()),
        )


def adopt_engine(database: Database, engine: EngineId) -> None:
    """Pin the cluster to *engine*, unless it has one."""
    _pin(database, engine, cluster.c.engine_name.is_(None))


def move_pin(database: Database, engine: EngineId) -> None:
    """Accept new work for *engine*. What has been accepted keeps its own."""
    _pin(database, engine)


def _pin(database: Database, engine: EngineId, *conditions: ColumnElement[bool]) -> None:
    values = {"engine_name": engine.name, "engine_network": engine.network}
    with database.writing() as connection:
        connection.execute(update(cluster).where(*conditions).values(values))


def move_unfinished(database: Database, engine: EngineId) -> int:
    """Give the unfinished batches of other engines to *engine*, and return how many there were.

    Their games in flight start afresh, so that none mixes two engines.
    """
    return _move(database, engine, batches.c.engine != str(engine))


def give_engine_to_early_batches(database: Database, engine: EngineId) -> int:
    """Give *engine* the batches that were accepted before the cluster had any."""
    with database.reading() as connection:
        if "" not in shares.engines(connection):
            return 0
    return _move(database, engine, batches.c.engine == "")


def _move(database: Database, engine: EngineId, is_chosen: ColumnElement[bool]) -> int:
    chosen = select(batches.c.id).where(batches.c.finished_at.is_(None), is_chosen)
    moved = 0
    while True:
        with database.writing() as connection:
            if not (some := connection.scalars(chosen.limit(STEP_ROWS)).all()):
                return moved
            shares.reassign(connection, some, engine=str(engine))
        moved += len(some)
        released = STEP_ROWS
        while released == STEP_ROWS:
            with database.writing() as connection:
                released = states.release(connection, games.c.batch_id.in_(some))
