"""Which units go out next, and their leases while they are out."""

import heapq
import time
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, exists, func, select, update

from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.schema import UNFINISHED, UnitState, units
from plymill.cluster.ledger.tally import count
from plymill.cluster.messages import Ticket
from plymill.model.batch import Queue

# Several heartbeats long, so that one that is lost or late costs nothing.
LEASE_SECONDS = 15.0


@dataclass(frozen=True, slots=True)
class Parcel:
    """A unit on its way to a worker."""

    ticket: Ticket
    queue: Queue
    round: int
    key: str
    unit_json: str


_LOAD = (
    select(units.c.state, units.c.queue, units.c.owner, func.count())
    .where(units.c.state.in_(UNFINISHED))
    .group_by(units.c.state, units.c.queue, units.c.owner)
)
_twins = units.alias("twins")
# The oldest games first, which puts later rounds first too. A unit whose twin is out waits for
# that one's result.
_NEXT = (
    select(units.c.id, units.c.key)
    .where(
        units.c.state == UnitState.READY,
        units.c.queue == bindparam("queue"),
        units.c.owner == bindparam("owner"),
        ~exists().where(
            _twins.c.key == units.c.key,
            # Written so that only the index on the key can serve it.
            _twins.c.queue + _twins.c.state == units.c.queue + UnitState.SENT.value,
        ),
    )
    .order_by(units.c.game_id, units.c.id)
    .limit(bindparam("room"))
)
_SEND = (
    update(units)
    .where(units.c.id.in_(bindparam("ids", expanding=True)), units.c.state == UnitState.READY)
    .values(state=UnitState.SENT, sends=units.c.sends + 1, lease_until=bindparam("until"))
    .returning(units.c.id, units.c.sends, units.c.queue, units.c.round, units.c.key, units.c.unit)
)


def take(database: Database, room: Mapping[Queue, int]) -> list[Parcel]:
    """Lease up to *room* units of each queue, in the order in which to send them."""
    if max(room.values()) <= 0:
        return []
    with database.reading() as connection:
        load = Counter({(s, queue, owner): n for s, queue, owner, n in connection.execute(_LOAD)})
        ids = [id_ for queue in room for id_ in _choose(connection, queue, room[queue], load)]
    if not ids:
        return []
    with database.writing() as connection:
        leased = connection.execute(_SEND, {"ids": ids, "until": time.time() + LEASE_SECONDS})
        rows = {row.id: row for row in leased}
    return [
        Parcel(Ticket(row.id, row.sends), Queue(row.queue), row.round, row.key, row.unit.decode())
        for id_ in ids
        if (row := rows.get(id_))
    ]


def _choose(
    connection: Connection, queue: Queue, room: int, load: Counter[tuple[str, str, str]]
) -> list[int]:
    """Give each place to the sender with the fewest units out."""
    if room <= 0:
        return []
    turns = []
    for state, its_queue, owner in load:
        if (state, its_queue) == (UnitState.READY, queue):
            ready = connection.execute(_NEXT, {"queue": queue, "owner": owner, "room": room})
            # Where senders tie, the key decides: by age, the same one would always win.
            out = load[UnitState.SENT, queue, owner]
            turns.append([(turn, key, id_) for turn, (id_, key) in enumerate(ready, out)])
    distinct: dict[str, int] = {}
    for _, key, id_ in heapq.merge(*turns):
        distinct.setdefault(key, id_)
    return list(distinct.values())[:room]


def give_back(database: Database, tickets: Collection[Ticket]) -> None:
    """End the leases of units that could not be sent."""
    with database.writing() as connection:
        connection.execute(
            update(units)
            .where(units.c.id.in_(t.unit_id for t in tickets), units.c.state == UnitState.SENT)
            .values(state=UnitState.READY)
        )


def review_leases(database: Database, queued: Collection[Ticket]) -> int:
    """Renew the leases of the units still *queued* on Redis, and take back those that ran out.

    Return how many were taken back. That is no try: nothing says that the unit was at fault.
    """
    now = time.time()
    sent = update(units).where(units.c.state == UnitState.SENT)
    with database.writing() as connection:
        connection.execute(
            sent.where(units.c.id.in_(ticket.unit_id for ticket in queued)).values(
                lease_until=now + LEASE_SECONDS
            )
        )
        lost = connection.execute(
            sent.where(units.c.lease_until < now).values(state=UnitState.READY)
        ).rowcount
        count(connection, {"retries": lost})
    return lost
