"""Keeping the ledger bounded, a little at a time."""

import time
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

from sqlalchemy import Connection, delete, exists, func, or_, select, update

from plymill.cluster.ledger import outdated
from plymill.cluster.ledger.batches import PURGE_GAMES, purge_some
from plymill.cluster.ledger.database import AnyRow, Database
from plymill.cluster.ledger.events.schema import events
from plymill.cluster.ledger.openings import erase_unused
from plymill.cluster.ledger.schema import batches, deliveries, unit_cache, upload_chunks
from plymill.model.batch import Kind

EVICTED_PER_SWEEP = 5_000
BATCHES_PER_SWEEP = 50
# Chunks with no batch after this long are from an API that died while it stored them.
ABANDONED_SECONDS = 3600


def sweep(database: Database, keep_seconds: float | None, max_cached_units: int) -> bool:
    """Erase some of what is past keeping, and say whether there may be more.

    Unfinished batches are always kept, and with no *keep_seconds*, finished ones too.
    """
    now = time.time()
    # A deleted batch counts as finished at time 0.
    oldest = max(1.0, now - keep_seconds) if keep_seconds else 1.0
    with database.writing() as connection:
        connection.execute(
            delete(upload_chunks).where(
                upload_chunks.c.created_at < now - ABANDONED_SECONDS,
                ~exists().where(batches.c.id == upload_chunks.c.batch_id),
            )
        )
        erase_unused(connection)
        # An event's batches are not erased with it: each expires by its own age.
        connection.execute(delete(events).where(events.c.changed_at < oldest))
        evicted = _evict(connection, oldest, max_cached_units)
        expired = _expired(connection, oldest)
        connection.execute(
            update(batches)
            .where(batches.c.id.in_(batch.id for batch in expired))
            .values(is_deleted=True, idempotency_key=None, finished_at=0)
        )
        for batch in expired:
            outdated.add_event_of(connection, batch)
    for batch in expired:
        purge_some(database, batch.id)
    return bool(expired or evicted == EVICTED_PER_SWEEP)


def _expired(connection: Connection, oldest: float) -> Sequence[AnyRow]:
    """Return the oldest batch to erase and, while they are small, the next ones."""
    has_webhook_due = exists().where(deliveries.c.batch_id == batches.c.id)
    rows = connection.execute(
        select(batches)
        .where(batches.c.finished_at < oldest)
        # A build is deleted once its set has been made from it.
        .where(batches.c.is_deleted | ((batches.c.kind != Kind.OPENINGS) & ~has_webhook_due))
        .order_by(batches.c.finished_at)
        .limit(BATCHES_PER_SWEEP)
    ).all()
    fitting = bisect(list(accumulate(row.total for row in rows)), PURGE_GAMES)
    return rows[: max(fitting, 1)]


def _evict(connection: Connection, oldest: float, max_units: int) -> int:
    newest = connection.scalar(select(func.max(unit_cache.c.id))) or 0
    first = select(unit_cache.c.id).order_by(unit_cache.c.id).limit(EVICTED_PER_SWEEP)
    return connection.execute(
        delete(unit_cache).where(
            unit_cache.c.id.in_(first),
            or_(unit_cache.c.id <= newest - max_units, unit_cache.c.created_at < oldest),
        )
    ).rowcount
