"""Sharing the cluster between owners: whose games go next, and how many each may have pending.

This is fair queueing. A share's virtual time goes up by the cost of the games that it is given,
divided by its owner's allowance, and the lowest is served next. So owners get engine time in those
proportions, whatever their presets and priorities, and however many games they send.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Dialect,
    Double,
    Executable,
    bindparam,
    case,
    delete,
    false,
    func,
    select,
    text,
    tuple_,
    update,
)

from plymill.cluster.ledger.counters import Change
from plymill.cluster.ledger.database import AnyRow, count_up_to, upsert
from plymill.cluster.ledger.schema import UNREAD, allowances, batches, shares
from plymill.model.batch import Queue
from plymill.model.errors import LimitError, QuotaError

#: An estimate of time looks at so many shares and batches at most.
MOST_ROWS = 1_000

_KEY = ("owner", "engine", "queue")
_IN_LANE = (shares.c.engine == bindparam("its_engine"), shares.c.queue == bindparam("its_queue"))
_THIS_SHARE = (shares.c.owner == bindparam("its_owner"), *_IN_LANE)

_own = batches.alias()
_MOST_URGENT = (
    select(_own.c.serial)
    .where(*(_own.c[name] == shares.c[name] for name in _KEY))
    .where(_own.c.first_waiting.is_not(None), _own.c.error.is_(None))
    .where(~_own.c.is_cancelled, ~_own.c.is_deleted)
    .where(_own.c.is_paused == false())
    .order_by(_own.c.priority, _own.c.serial)
    .limit(1)
    .scalar_subquery()
)
_NEXT_BATCH = select(batches).where(
    batches.c.serial
    == select(_MOST_URGENT)
    .select_from(shares)
    .where(*_IN_LANE, shares.c.waiting > 0, _MOST_URGENT.is_not(None))
    .order_by(shares.c.virtual_time)
    .limit(1)
    .scalar_subquery()
)


def next_batch(connection: Connection, engine: str, queue: Queue) -> AnyRow | None:
    """Return the batch to take games from: the most urgent of the owner whose turn it is."""
    return connection.execute(_NEXT_BATCH, {"its_engine": engine, "its_queue": queue}).one_or_none()


def _share_of(owner: ColumnElement[str]) -> ColumnElement[float]:
    return func.coalesce(select(allowances.c.share).filter_by(owner=owner).scalar_subquery(), 1.0)


_CHARGE = (
    update(shares)
    .where(*_THIS_SHARE)
    .values(
        virtual_time=shares.c.virtual_time
        + bindparam("charge", type_=Double) / _share_of(bindparam("its_owner"))
    )
)


def charge(connection: Connection, batch: AnyRow, positions: int) -> None:
    """Note that *batch*'s owner has been given so many of its *positions*."""
    connection.execute(_CHARGE, _key_of(batch) | {"charge": positions * batch.position_cost})


def follow(connection: Connection, changed: Iterable[tuple[Any, Change]]) -> None:
    """Count what has changed in these batches."""
    sums: dict[tuple[str, ...], dict[str, float]] = defaultdict(lambda: defaultdict(int))
    for batch, change in changed:
        amounts = sums[tuple(_key_of(batch).values())]
        amounts["pending"] += change["pending"]
        # A paused batch counts for the quota, but claims no turn and holds nobody up.
        is_active = not batch.is_paused
        amounts["waiting"] += is_active * change["waiting"]
        amounts["cost"] += is_active * change["positions_pending"] * batch.position_cost
    for (owner, engine, queue), amounts in sorted(sums.items()):
        key = {"its_owner": owner, "its_engine": engine, "its_queue": queue}
        if any(amounts.values()):
            pending = connection.scalar(_adding(connection.dialect), key | amounts)
            if not pending:
                connection.execute(delete(shares).where(*_THIS_SHARE), key)


@lru_cache(maxsize=4)
def _adding(dialect: Dialect) -> Executable:
    others = shares.alias()
    times = select(others.c.virtual_time).limit(1)
    times = times.where(
        others.c.engine == bindparam("its_engine"), others.c.queue == bindparam("its_queue")
    )
    # An owner who had nothing waiting goes next, but has saved up no claim by being idle.
    now = func.coalesce(
        times.where(others.c.waiting > 0).order_by(others.c.virtual_time).scalar_subquery() - 1,
        times.order_by(others.c.virtual_time.desc()).scalar_subquery(),
        0,
    )
    new = upsert(dialect, shares)
    new = new.values({name: bindparam(f"its_{name}") for name in _KEY} | {"virtual_time": now})
    was_idle = (shares.c.waiting == 0) & (shares.c.virtual_time < new.excluded.virtual_time)
    added = {name: shares.c[name] + new.excluded[name] for name in ("pending", "waiting", "cost")}
    time = case((was_idle, new.excluded.virtual_time), else_=shares.c.virtual_time)
    return new.on_conflict_do_update(
        index_elements=_KEY, set_=added | {"virtual_time": time}
    ).returning(shares.c.pending)


def _key_of(batch: Any) -> dict[str, str]:
    return {f"its_{name}": getattr(batch, name) for name in _KEY}


def engines(connection: Connection) -> set[str]:
    """Return the engines of the pending games, with "" for those that have none yet."""
    found, first = set(), select(func.min(shares.c.engine))
    # One look into the index for each engine, however many owners there are.
    engine = connection.scalar(first)
    while engine is not None:
        found.add(engine)
        engine = connection.scalar(first.where(shares.c.engine > engine))
    return found


def cost_until_done(connection: Connection, batch: AnyRow) -> float:
    """Return the cost of all that *batch*'s engine is to search before the batch is done."""
    lane = select(shares.c.owner, shares.c.cost, _share_of(shares.c.owner)).where(*_IN_LANE)
    rows = connection.execute(lane.limit(MOST_ROWS), _key_of(batch))
    others = {owner: (cost, share) for owner, cost, share in rows}
    whole, own_share = others.pop(batch.owner, (0, 1))
    ahead = (
        select((batches.c.positions_pending * batches.c.position_cost).label("cost"))
        .filter_by(finished_at=None, owner=batch.owner, engine=batch.engine, queue=batch.queue)
        .filter_by(is_paused=False)
        .where(tuple_(batches.c.priority, batches.c.serial) <= (batch.priority, batch.serial))
        .limit(MOST_ROWS)
        .subquery()
    )
    count, own = connection.execute(select(func.count(), func.sum(ahead.c.cost))).one()
    own = max(own, whole) if count == MOST_ROWS else own or 0
    # Meanwhile another owner gets no more done than their share gives them.
    return float(own + sum(min(own * share / own_share, cost) for cost, share in others.values()))


@dataclass(frozen=True, slots=True)
class Quota:
    pending_games: int
    unread_uploads: int


def require_room(
    connection: Connection, owner: str, quota: Quota, new_games: int, is_read: bool
) -> None:
    """Raise if *new_games*, or one more upload to read, would take *owner* past the quota."""
    pending = connection.scalar(select(func.sum(shares.c.pending)).filter_by(owner=owner)) or 0
    limit = f"the limit of {quota.pending_games:,} pending games (PLYMILL_MAX_PENDING_GAMES)"
    if new_games > quota.pending_games:
        raise LimitError(f"The upload alone is past {limit}.")
    if pending + new_games > quota.pending_games:
        raise QuotaError(f"You have {pending:,} games pending, and these would pass {limit}.")
    unread = select(batches.c.id).where(batches.c.owner == owner, text(UNREAD))
    most = quota.unread_uploads
    if not is_read and count_up_to(connection, unread, most) == most:
        raise QuotaError(
            f"You have {most} uploads that are still being read, which is the limit "
            "(PLYMILL_MAX_UNREAD_UPLOADS)."
        )


def reassign(connection: Connection, batch_ids: Collection[str], **to: object) -> None:
    """Change the `owner`, `engine` or `is_paused` of batches, and their shares with them."""
    chosen = batches.c.id.in_(batch_ids)
    locking = select(batches).where(chosen).order_by(batches.c.id).with_for_update(key_share=True)
    before = connection.execute(locking).all()
    after = connection.execute(update(batches).where(chosen).values(to).returning(batches)).all()
    counters = ("pending", "waiting", "positions_pending")
    follow(
        connection,
        (
            (batch, Change({name: sign * getattr(batch, name) for name in counters}))
            for sign, rows in ((-1, before), (1, after))
            for batch in rows
        ),
    )
