"""Webhooks that are yet to be delivered."""

import time
from collections import Counter
from dataclasses import dataclass

from sqlalchemy import Connection, Select, delete, func, select, update

from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.schema import batches, deliveries

# An aggregator has at most this many of one sender's deliveries under way.
AT_ONCE_PER_OWNER = 8


@dataclass(frozen=True, slots=True)
class Delivery:
    id: str
    batch_id: str
    owner: str
    url: str
    secret: str
    body: str
    #: This one included.
    attempts: int


def claim(
    database: Database, limit: int, under_way: Counter[str], lease_seconds: float
) -> list[Delivery]:
    """Take deliveries that are due. One that is not settled in time is due again.

    Owners share *limit* evenly, beginning with those that have the fewest *under_way*.
    """
    now = time.time()
    with database.reading() as connection:
        owners = sorted(connection.scalars(_owners_due(now)), key=under_way.__getitem__)
    owners = [owner for owner in owners if under_way[owner] < AT_ONCE_PER_OWNER][:limit]
    if not owners:
        return []
    claimed = []
    with database.writing() as connection:
        for owner in owners:
            room = min(limit // len(owners), AT_ONCE_PER_OWNER - under_way[owner])
            claimed += _lock_due(connection, owner, room, now)
        connection.execute(
            update(deliveries)
            .where(deliveries.c.id.in_(delivery.id for delivery in claimed))
            .values(due_at=now + lease_seconds, attempts=deliveries.c.attempts + 1)
        )
    return claimed


def settle(database: Database, delivery_id: str, again_in: float | None) -> None:
    """Forget a delivery, or have it tried *again_in* so many seconds."""
    this_one = deliveries.c.id == delivery_id
    with database.writing() as connection:
        if again_in is None:
            connection.execute(delete(deliveries).where(this_one))
        else:
            connection.execute(
                update(deliveries).where(this_one).values(due_at=time.time() + again_in)
            )


def _owners_due(now: float) -> Select[str]:
    """Select the owners with a delivery due, by stepping through the index from owner to owner."""
    first = select(func.min(deliveries.c.owner))
    owners = select(first.scalar_subquery().label("owner")).cte(recursive=True)
    following = first.where(deliveries.c.owner > owners.c.owner).scalar_subquery()
    owners = owners.union_all(select(following).where(owners.c.owner.is_not(None)))
    due_at = select(func.min(deliveries.c.due_at)).where(deliveries.c.owner == owners.c.owner)
    earliest = due_at.scalar_subquery()
    return select(owners.c.owner).where(earliest <= now).order_by(earliest)


def _lock_due(connection: Connection, owner: str, limit: int, now: float) -> list[Delivery]:
    rows = connection.execute(
        select(deliveries, batches.c.webhook_url, batches.c.webhook_secret)
        .join(batches)
        .where(deliveries.c.owner == owner, deliveries.c.due_at <= now)
        .order_by(deliveries.c.due_at)
        .limit(limit)
        .with_for_update(of=deliveries, skip_locked=True)
    )
    return [
        Delivery(
            row.id,
            row.batch_id,
            owner,
            row.webhook_url,
            row.webhook_secret,
            row.body,
            row.attempts + 1,
        )
        for row in rows
    ]
