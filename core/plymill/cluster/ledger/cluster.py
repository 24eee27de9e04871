"""What holds for the whole cluster: its engine, its dispatcher and its totals."""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, func, or_, select, update

from plymill.cluster.ledger import states
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.schema import FINAL_STATUSES, batches, cluster, deliveries
from plymill.model.batch import Queue
from plymill.planning.unit import EngineId

DISPATCHER_LEASE_SECONDS = 8.0
NO_AGGREGATOR = "No aggregator is running. Start one with `plymill aggregator`."


@dataclass(frozen=True, slots=True)
class ClusterState:
    engine: EngineId | None
    has_dispatcher: bool
    #: None while the dispatcher cannot reach Redis.
    slots: int | None
    positions_per_second: float
    engine_positions: int
    cache_positions: int
    nodes: int
    retries: int
    games: dict[str, int]

    @property
    def stall(self) -> str | None:
        """Why no game can make progress now, if none can."""
        if not self.has_dispatcher:
            return NO_AGGREGATOR
        if self.slots is None:
            return "The aggregator cannot use Redis."
        if not self.slots:
            needed = f" with {self.engine}" if self.engine else ""
            return f"No worker{needed} is running. Start one with `plymill worker`."
        return None


@dataclass(frozen=True, slots=True)
class Backlog:
    positions: dict[Queue, int]
    unread_uploads: int
    webhooks: int


_STATE = select(cluster)


def state(connection: Connection) -> ClusterState:
    row = connection.execute(_STATE).one()
    return ClusterState(
        engine=EngineId(row.engine_name, row.engine_network) if row.engine_name else None,
        has_dispatcher=row.dispatcher_until > time.time(),
        slots=row.slots,
        positions_per_second=row.positions_per_second,
        engine_positions=row.engine_positions,
        cache_positions=row.cache_positions,
        nodes=row.nodes,
        retries=row.retries,
        games={status: getattr(row, status) for status in FINAL_STATUSES},
    )


def read_state(database: Database) -> ClusterState:
    with database.reading() as connection:
        return state(connection)


def probe(database: Database) -> ClusterState:
    """Return the state, having shown that the ledger can be written to."""
    with database.writing() as connection:
        connection.execute(update(cluster).values(id=cluster.c.id))
        return state(connection)


_OPEN_BATCHES = (
    select(
        batches.c.queue,
        func.sum(batches.c.positions_pending),
        func.count().filter(~batches.c.is_read),
    )
    .where(batches.c.finished_at.is_(None))
    .group_by(batches.c.queue)
)
_WEBHOOKS = select(func.count()).select_from(deliveries)


def backlog(database: Database) -> Backlog:
    with database.reading() as connection:
        queues = connection.execute(_OPEN_BATCHES).all()
        webhooks = connection.execute(_WEBHOOKS).scalar_one()
    positions = dict.fromkeys(Queue, 0) | {Queue(queue): int(total) for queue, total, _ in queues}
    return Backlog(positions, sum(unread for _, _, unread in queues), webhooks)


def hold_dispatch(
    database: Database, name: str, slots: int | None, positions_per_second: float
) -> bool:
    """Take or renew the dispatcher's lease, and say whether *name* holds it."""
    now = time.time()
    is_available = or_(cluster.c.dispatcher == name, cluster.c.dispatcher_until < now)
    if slots is not None:
        # One that cannot use Redis gives way to one that can.
        is_available |= cluster.c.slots.is_(None)
    with database.writing() as connection:
        taken = connection.execute(
            update(cluster)
            .where(is_available)
            .values(
                dispatcher=name,
                dispatcher_until=now + DISPATCHER_LEASE_SECONDS,
                slots=slots,
                positions_per_second=positions_per_second,
            )
        )
        return bool(taken.rowcount)


def release_dispatch(database: Database, name: str) -> None:
    with database.writing() as connection:
        held = update(cluster).where(cluster.c.dispatcher == name)
        connection.execute(held.values(dispatcher=None, dispatcher_until=0))


def adopt_engine(database: Database, engine: EngineId) -> EngineId:
    """Pin the cluster to *engine* unless it has one, and return the one it has."""
    with database.writing() as connection:
        if pinned := state(connection).engine:
            return pinned
        _pin(connection, engine)
        return engine


def move_pin(database: Database, engine: EngineId) -> None:
    """Pin the cluster to *engine*. Unfinished games start afresh, so that none mixes two."""
    with database.writing() as connection:
        if state(connection).engine != engine:
            _pin(connection, engine)
            states.restart_active(connection)


def _pin(connection: Connection, engine: EngineId) -> None:
    connection.execute(
        update(cluster).values(engine_name=engine.name, engine_network=engine.network)
    )
