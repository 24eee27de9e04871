"""Keeping the ledger bounded, a little at a time."""

import time
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

from sqlalchemy import Connection, exists, select

from plymill.cluster.ledger import feed, links, unit_cache, uploads
from plymill.cluster.ledger.batches import discard, lock_batch, purge_some
from plymill.cluster.ledger.database import STEP_ROWS, AnyRow, Database
from plymill.cluster.ledger.events import stored as events
from plymill.cluster.ledger.openings import erase_unused
from plymill.cluster.ledger.schema import batches, deliveries
from plymill.model.batch import Kind

BATCHES_PER_SWEEP = 50


def sweep(database: Database, keep_seconds: float | None, max_cached_units: int) -> bool:
    """Erase some of what is past keeping, and say whether there may be more.

    Unfinished batches are always kept, and with no *keep_seconds*, finished ones too.
    """
    # A deleted batch counts as finished at time 0.
    oldest = max(1.0, time.time() - keep_seconds) if keep_seconds else 1.0
    erase_unused(database)
    return any(
        [
            uploads.discard_some(database),
            unit_cache.evict(database, max_cached_units, oldest),
            feed.expire(database),
            links.expire(database),
            events.expire(database, oldest),
            _erase_batches(database, oldest),
        ]
    )


def _erase_batches(database: Database, oldest: float) -> bool:
    with database.reading() as connection:
        expired = _expired(connection, oldest)
    for batch_id in (row.id for row in expired):
        with database.writing() as connection:
            batch = lock_batch(connection, batch_id)
            # It may have been retried meanwhile.
            if batch is None or batch.finished_at is None or batch.finished_at >= oldest:
                continue
            if not batch.is_deleted:
                discard(connection, batch_id)
        while purge_some(database, batch_id) and batch.total <= STEP_ROWS:
            pass
    return bool(expired)


def _expired(connection: Connection, oldest: float) -> Sequence[AnyRow]:
    """Return the oldest batch to erase and, while they are small, the next ones."""
    has_webhook_due = exists().where(deliveries.c.batch_id == batches.c.id)
    rows = connection.execute(
        select(batches)
        .where(batches.c.finished_at < oldest)
        # A build is deleted once its set has been made from it.
        .where(batches.c.is_deleted | ((batches.c.kind != Kind.OPENINGS) & ~has_webhook_due))
        # An event's batches are kept for as long as the event is.
        .where(batches.c.is_deleted | batches.c.event_id.is_(None))
        .order_by(batches.c.finished_at)
        .limit(BATCHES_PER_SWEEP)
    ).all()
    fitting = bisect(list(accumulate(row.total for row in rows)), STEP_ROWS)
    return rows[: max(fitting, 1)]
