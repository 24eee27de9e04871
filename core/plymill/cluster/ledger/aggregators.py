"""The aggregators, and the games that each holds under its lease.

A game is written twice while it is pending: when it is claimed, and when it ends. Its passes live
in its aggregator's memory. If that dies, another plans the game again, mostly from the cache.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pydantic import TypeAdapter
from sqlalchemy import Connection, bindparam, delete, exists, select

from plymill.cluster.ledger import shares, states
from plymill.cluster.ledger.database import NOW, STEP_ROWS, AnyRow, Database, upsert
from plymill.cluster.ledger.schema import aggregators, games, summaries
from plymill.cluster.ledger.states import Outcome
from plymill.cluster.ledger.summaries import SUMMARY_VERSION
from plymill.cluster.messages import PROTOCOL
from plymill.model.batch import Queue, game_id
from plymill.planning.unit import RESULT_VERSION

LEASE_SECONDS = 10.0
COPIES_LOOKED_AT = 5


@dataclass(frozen=True, slots=True)
class Status:
    """What an aggregator tells the other roles. Engines are named as in `batches.engine`.

    Every release reads this, so it only gains fields with defaults.
    """

    #: Each engine's slots that have its protocol. None while this aggregator cannot use Redis.
    slots: dict[str, int] | None = None
    #: This aggregator's part of each engine's pace, in the unit of `batches.position_cost`.
    cost_per_second: dict[str, float] = field(default_factory=dict)
    #: That of the whole cluster.
    positions_per_second: float = 0.0
    is_disk_full: bool = False
    protocol: str = PROTOCOL
    #: The slots of workers with another protocol.
    incompatible_slots: int = 0
    summary_version: int = SUMMARY_VERSION


_STATUS_JSON = TypeAdapter(Status)
_ALIVE = select(aggregators.c.status).where(aggregators.c.lease_until > NOW)

_copy = summaries.alias()
_LAST_COPIES = (
    select(_copy.c.game_id)
    .where(_copy.c.owner == summaries.c.owner, _copy.c.identity == summaries.c.identity)
    .where(_copy.c.game_id <= summaries.c.game_id, _copy.c.result_version == RESULT_VERSION)
    .order_by(_copy.c.game_id.desc())
    .limit(COPIES_LOOKED_AT)
    .correlate(summaries)
)
_EARLIER = select(
    summaries.c.game_id,
    select(games.c.record)
    .where(games.c.id.in_(_LAST_COPIES), games.c.record.is_not(None))
    # As it stands, the key would lure the planner into a walk through all games.
    .order_by((games.c.id + 0).desc())
    .limit(1)
    .scalar_subquery(),
).where(summaries.c.game_id.in_(bindparam("keys", expanding=True)))


@dataclass(frozen=True)
class Claimed:
    """A game that an aggregator holds."""

    key: int
    index: int
    positions: int
    packed: bytes
    #: Its batch's row.
    batch: AnyRow
    #: The packed record of a copy that was sent earlier, or its own from before.
    earlier: bytes | None = None

    @cached_property
    def ids(self) -> dict[str, str]:
        """What names it in a log."""
        return {"batch": self.batch.id, "game": game_id(self.batch.id, self.index)}


def renew(database: Database, name: str, status: Status) -> set[int]:
    """Take or renew an aggregator's lease, and return the keys of the games that it holds."""
    values = {"lease_until": NOW + LEASE_SECONDS, "status": _STATUS_JSON.dump_json(status).decode()}
    with database.writing() as connection:
        new = upsert(connection.dialect, aggregators).values(name=name, **values)
        connection.execute(new.on_conflict_do_update(index_elements=["name"], set_=values))
        return set(connection.scalars(select(games.c.id).filter_by(aggregator=name)))


def alive(connection: Connection) -> list[Status]:
    return [_STATUS_JSON.validate_json(status) for status in connection.scalars(_ALIVE)]


def claim(
    database: Database,
    name: str,
    engine: str,
    queue: Queue,
    limit: int,
    but_for: Collection[str] = (),
) -> list[Claimed]:
    """Claim up to *limit* games of the batch whose turn it is, unless its owner is in *but_for*."""
    with database.reading() as connection:
        batch = shares.next_batch(connection, engine, queue)
    if batch is None or batch.owner in but_for:
        return []
    with database.writing() as connection:
        # Games under a name that has been forgotten would never be taken over.
        own_lease = select(aggregators.c.name).filter_by(name=name).with_for_update()
        if not connection.scalar(own_lease):
            return []
        rows = states.claim(connection, batch, name, limit)
        if rows:
            shares.charge(connection, batch, sum(row.positions for row in rows))
    earlier = _earlier_records(database, [row.id for row in rows])
    return [
        Claimed(row.id, row.number, row.positions, row.game, batch, earlier.get(row.id))
        for row in rows
    ]


def _earlier_records(database: Database, keys: Sequence[int]) -> dict[int, bytes | None]:
    if not keys:
        return {}
    with database.reading() as connection:
        return dict(connection.execute(_EARLIER, {"keys": keys}).all())


def end(database: Database, name: str, outcomes: Sequence[Outcome]) -> Collection[int]:
    """Store how games ended, and return the keys of those that were still this aggregator's."""
    with database.writing() as connection:
        return states.end(connection, name, outcomes)


def release(database: Database, keys: Sequence[int], name: str) -> None:
    """Give back some games, for any aggregator to claim."""
    with database.writing() as connection:
        states.release(connection, games.c.aggregator == name, games.c.id.in_(keys[:STEP_ROWS]))


def resign(database: Database, name: str) -> None:
    """End an aggregator's lease at once, and give back its games."""
    with database.writing() as connection:
        connection.execute(aggregators.update().filter_by(name=name).values(lease_until=0))
    while _release_some(database, name):
        pass


def take_over(database: Database) -> int:
    """Give back some games of an aggregator whose lease has run out, and return how many."""
    with database.reading() as connection:
        dead = select(aggregators.c.name).where(aggregators.c.lease_until < NOW)
        names = connection.scalars(dead).all()
    return sum(_release_some(database, name) for name in names)


def _release_some(database: Database, name: str) -> int:
    is_dead = (aggregators.c.name == name) & (aggregators.c.lease_until < NOW)
    with database.writing() as connection:
        lease = select(aggregators.c.name).where(is_dead).with_for_update(skip_locked=True)
        if not connection.scalar(lease):
            return 0
        released = states.release(connection, games.c.aggregator == name)
        is_empty = ~exists().where(games.c.aggregator == name)
        connection.execute(delete(aggregators).where(is_dead, is_empty))
        return released
