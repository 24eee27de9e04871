"""Units on their way: which go out next, their leases, and what workers report of them.

A report that comes twice, late or unasked changes nothing.
"""

import heapq
import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, bindparam, case, exists, func, select, update
from sqlalchemy.dialects import postgresql, sqlite

from plymill.cluster.ledger import states
from plymill.cluster.ledger.counters import count
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.planning import split_plies
from plymill.cluster.ledger.schema import UNFINISHED, UnitState, games, unit_cache, units
from plymill.cluster.ledger.states import Outcome
from plymill.cluster.messages import Failure, Heartbeat, Message, Result, TaskId
from plymill.model.batch import Queue, game_id
from plymill.planning.unit import FINDINGS_JSON, MAX_TRIES, failure_notice

# Several heartbeats long, so that one that is lost or late costs nothing.
LEASE_SECONDS = 15.0


@dataclass(frozen=True, slots=True)
class Task:
    """A unit on its way to a worker."""

    task_id: TaskId
    queue: Queue
    pass_number: int
    key: str
    unit_json: str


_LOAD = (
    select(units.c.state, units.c.queue, units.c.owner, func.count())
    .where(units.c.state.in_(UNFINISHED))
    .group_by(units.c.state, units.c.queue, units.c.owner)
)
_equal = units.alias("equal")
# The oldest games first, which puts later passes first too. A unit waits while an equal one
# is out, and shares its result.
_NEXT = (
    select(units.c.id, units.c.key)
    .where(
        units.c.state == UnitState.READY,
        units.c.queue == bindparam("queue"),
        units.c.owner == bindparam("owner"),
        ~exists().where(
            _equal.c.key == units.c.key,
            # Written so that only the index on the key can serve it.
            _equal.c.queue + _equal.c.state == units.c.queue + UnitState.SENT.value,
        ),
    )
    .order_by(units.c.game_id, units.c.id)
    .limit(bindparam("room"))
)
_SEND = (
    update(units)
    .where(units.c.id.in_(bindparam("ids", expanding=True)), units.c.state == UnitState.READY)
    .values(state=UnitState.SENT, sends=units.c.sends + 1, lease_until=bindparam("until"))
    .returning(
        units.c.id, units.c.sends, units.c.queue, units.c.pass_number, units.c.key, units.c.unit
    )
)


def take(database: Database, room: Mapping[Queue, int]) -> list[Task]:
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
        Task(
            TaskId(row.id, row.sends), Queue(row.queue), row.pass_number, row.key, row.unit.decode()
        )
        for id_ in ids
        if (row := rows.get(id_))
    ]


def _choose(
    connection: Connection, queue: Queue, room: int, load: Counter[tuple[str, str, str]]
) -> list[int]:
    """Give each place to the owner with the fewest units out."""
    if room <= 0:
        return []
    turns = []
    for state, its_queue, owner in load:
        if (state, its_queue) == (UnitState.READY, queue):
            ready = connection.execute(_NEXT, {"queue": queue, "owner": owner, "room": room})
            # Where owners tie, the key decides: by age, the same one would always win.
            out = load[UnitState.SENT, queue, owner]
            turns.append([(turn, key, id_) for turn, (id_, key) in enumerate(ready, out)])
    distinct: dict[str, int] = {}
    for _, key, id_ in heapq.merge(*turns):
        distinct.setdefault(key, id_)
    return list(distinct.values())[:room]


def release(database: Database, task_ids: Collection[TaskId]) -> None:
    """End the leases of units that could not be sent."""
    with database.writing() as connection:
        connection.execute(
            update(units)
            .where(units.c.id.in_(t.unit_id for t in task_ids), units.c.state == UnitState.SENT)
            .values(state=UnitState.READY)
        )


def review_leases(database: Database, queued: Collection[TaskId]) -> int:
    """Renew the leases of the units still *queued* on Redis, and take back those that ran out.

    Return how many were taken back. That is no try: nothing says that the unit was at fault.
    """
    now = time.time()
    sent = update(units).where(units.c.state == UnitState.SENT)
    with database.writing() as connection:
        connection.execute(
            sent.where(units.c.id.in_(task_id.unit_id for task_id in queued)).values(
                lease_until=now + LEASE_SECONDS
            )
        )
        lost = connection.execute(
            sent.where(units.c.lease_until < now).values(state=UnitState.READY)
        ).rowcount
        count(connection, {"retries": lost})
    return lost


@dataclass(frozen=True, slots=True)
class FailedTry:
    """A try that an engine's death or hang has cost a game."""

    batch_id: str
    game_id: str
    cause: str
    is_final: bool


@dataclass(frozen=True, slots=True)
class Stored:
    results: list[Result] = field(default_factory=list)
    has_ready_games: bool = False
    failed_tries: list[FailedTry] = field(default_factory=list)


def store_messages(database: Database, aggregator: str, messages: Sequence[Message]) -> Stored:
    """Store *messages*, and return what was new in them."""
    results = {each.key: each for each in messages if isinstance(each, Result)}
    alive = {each.key for each in messages if isinstance(each, Heartbeat)} - results.keys()
    failures = [each for each in messages if isinstance(each, Failure)]
    if not (results or alive or failures):
        return Stored()
    packed = {key: FINDINGS_JSON.dump_json(result.findings) for key, result in results.items()}
    with database.writing() as connection:
        if alive:
            connection.execute(_RENEW, {"keys": list(alive), "until": time.time() + LEASE_SECONDS})
        stored = _store_results(connection, aggregator, results, packed) if results else Stored()
        stored.failed_tries.extend(filter(None, (_store_failure(connection, f) for f in failures)))
        return stored


_with_keys = units.c.key.in_(bindparam("keys", expanding=True))


_RENEW = update(units).where(_with_keys).values(lease_until=bindparam("until"))


_AWAITING = select(
    units.c.id, units.c.game_id, units.c.key, units.c.pass_number, units.c.plies
).where(_with_keys, units.c.findings.is_(None))


_FINISH = (
    update(units).where(units.c.id == bindparam("unit_id")).values(state=UnitState.DONE, unit=None)
)


_CACHE = {
    "postgresql": postgresql.insert(unit_cache).on_conflict_do_nothing(),
    "sqlite": sqlite.insert(unit_cache).on_conflict_do_nothing(),
}


def _store_results(
    connection: Connection, aggregator: str, results: dict[str, Result], packed: dict[str, bytes]
) -> Stored:
    # A key holds the engine's identity, so another engine's result finds no unit.
    rows = [
        row
        for row in connection.execute(_AWAITING, {"keys": list(results)})
        if len(results[row.key].findings) == len(split_plies(row.plies))
    ]
    if not rows:
        return Stored()
    new: dict[str, Result] = {}
    totals: Counter[str] = Counter()
    for row in rows:
        result = results[row.key]
        # The first pass has each position once. Units that shared a search had it for free.
        if row.pass_number == 0:
            source = "cache_positions" if row.key in new else "engine_positions"
            totals[source] += len(result.findings)
        new[row.key] = result
    totals["nodes"] = sum(found.nodes for result in new.values() for found in result.findings)

    now = time.time()
    connection.execute(_FINISH, [{"unit_id": row.id, "findings": packed[row.key]} for row in rows])
    connection.execute(
        _CACHE[connection.dialect.name],
        [{"key": key, "created_at": now, "findings": packed[key]} for key in new],
    )
    has_ready_games = states.complete_passes(connection, {row.game_id for row in rows}, aggregator)
    count(connection, totals)
    return Stored(list(new.values()), has_ready_games)


def _store_failure(connection: Connection, failure: Failure) -> FailedTry | None:
    unit = connection.execute(
        update(units)
        .where(
            units.c.id == failure.task_id.unit_id,
            units.c.failed_send < failure.task_id.send,
            units.c.findings.is_(None),
        )
        .values(
            # A hang can outlast its lease. It is a try all the same, but the unit may be out again.
            state=case(
                (units.c.sends == failure.task_id.send, UnitState.READY.value), else_=units.c.state
            ),
            failed_send=failure.task_id.send,
            tries=units.c.tries + int(failure.is_try),
        )
        .returning(units.c.game_id, units.c.tries, units.c.plies)
    ).one_or_none()
    if unit is None or not failure.is_try:
        return None
    count(connection, {"retries": 1})
    columns = select(games.c.batch_id, games.c.number, games.c.positions)
    game = connection.execute(columns.where(games.c.id == unit.game_id)).one()
    is_final = unit.tries >= MAX_TRIES
    if is_final:
        error = failure_notice(split_plies(unit.plies), failure.cause)
        outcome = Outcome(unit.game_id, game.batch_id, game.positions, "failed", error=error)
        states.end(connection, [outcome])
    return FailedTry(game.batch_id, game_id(game.batch_id, game.number), failure.cause, is_final)
