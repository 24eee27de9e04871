"""The findings of units that have been searched, kept by use.

Most units are never asked for again, and would push out the common openings. So those that were
asked for again are kept apart, in up to half of the cache: a segmented LRU.
"""

import time
from collections.abc import Collection, Mapping
from itertools import islice

from sqlalchemy import ColumnElement, Connection, bindparam, delete, select, update

from plymill.cluster.ledger import totals
from plymill.cluster.ledger.database import Database, unlocked, upsert
from plymill.cluster.ledger.schema import unit_cache

#: The most units in one statement.
STEP_UNITS = 2_000
REUSED_SHARE = 0.5
# A common opening is used all the time, and its row need not be written each time.
TOUCH_SECONDS = 600

_WITH_KEYS = unit_cache.c.key.in_(bindparam("keys", expanding=True))
_LOOKUP = select(unit_cache.c.key, unit_cache.c.findings).where(_WITH_KEYS)


def look_up(database: Database, keys: Collection[str]) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    left = iter(keys)
    with database.reading() as connection:
        while some := list(islice(left, STEP_UNITS)):
            found.update(connection.execute(_LOOKUP, {"keys": some}).all())
    return found


def store(
    database: Database, new: Mapping[str, bytes], used: Collection[str], counts: Mapping[str, int]
) -> None:
    """Add *new* findings, note that the units *used* were asked for, and add to the totals."""
    now, added, promoted = time.time(), 0, 0
    with database.writing() as connection:
        if new:
            # In one order, or two aggregators with the same units could deadlock.
            rows = [{"key": key, "used_at": now, "findings": new[key]} for key in sorted(new)]
            adding = upsert(connection.dialect, unit_cache).on_conflict_do_nothing()
            options = {"preserve_rowcount": True}
            added = connection.execute(adding, rows, execution_options=options).rowcount
        if used:
            promoted = _touch(connection, used, now, ~unit_cache.c.is_reused)
            _touch(connection, used, now, unit_cache.c.used_at < now - TOUCH_SECONDS)
        totals.add(connection, {**counts, "cached_units": added, "reused_units": promoted})


def _touch(
    connection: Connection, keys: Collection[str], now: float, is_due: ColumnElement[bool]
) -> int:
    due = unlocked(select(unit_cache.c.id).where(_WITH_KEYS, is_due))
    touching = update(unit_cache).where(unit_cache.c.id.in_(due))
    return connection.execute(
        touching.values(is_reused=True, used_at=now), {"keys": list(keys)}
    ).rowcount


def evict(database: Database, max_units: int, unused_since: float) -> bool:
    """Erase some units past the limit or *unused_since* a time. Say if there may be more."""
    with database.writing() as connection:
        counts = totals.read(connection)
        excess = max(0, counts["cached_units"] - max_units)
        reused_excess = min(excess, max(0, counts["reused_units"] - int(REUSED_SHARE * max_units)))
        reused = _evict(connection, True, reused_excess, unused_since)
        others = _evict(connection, False, excess - reused_excess, unused_since)
        totals.add(connection, {"cached_units": -reused - others, "reused_units": -reused})
    return STEP_UNITS in (reused, others)


def _evict(connection: Connection, is_reused: bool, excess: int, unused_since: float) -> int:
    oldest = select(unit_cache.c.id).filter_by(is_reused=is_reused).order_by(unit_cache.c.used_at)
    if not excess:
        oldest = oldest.where(unit_cache.c.used_at < unused_since)
    oldest = unlocked(oldest.limit(min(excess or STEP_UNITS, STEP_UNITS)))
    keys = connection.scalars(oldest).all()
    if keys:
        connection.execute(delete(unit_cache).where(unit_cache.c.id.in_(keys)))
    return len(keys)
