"""Webhooks that are yet to be delivered."""

import time
from collections import Counter
from dataclasses import dataclass

from sqlalchemy import Connection, Select, delete, func, select, update

from plymill.cluster.ledger import feed
from plymill.cluster.ledger.database import AnyRow, Database
from plymill.cluster.ledger.schema import batches, deliveries, endpoints, notifications
from plymill.model.feed import Notification

# An aggregator has at most this many of one sender's deliveries under way.
AT_ONCE_PER_OWNER = 8


@dataclass(frozen=True, slots=True)
class Delivery:
    id: str
    message_id: str
    #: What names it in a log.
    ids: dict[str, str]
    owner: str
    url: str
    secrets: list[str]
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


def settle(database: Database, delivery_id: str, fault: str | None, again_in: float | None) -> None:
    """Note how an attempt went, and whether to try *again_in* so many seconds."""
    this_one, now = deliveries.c.id == delivery_id, time.time()
    due_at = None if again_in is None else now + again_in
    with database.writing() as connection:
        if due_at is None:
            connection.execute(delete(deliveries).where(this_one).filter_by(endpoint_id=None))
        connection.execute(
            update(deliveries).where(this_one).values(due_at=due_at, tried_at=now, fault=fault)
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
        select(
            deliveries,
            *batches.c["webhook_url", "webhook_secret"],
            *endpoints.c["url", "secret", "old_secret", "old_secret_until"],
        )
        .select_from(deliveries.outerjoin(batches).outerjoin(endpoints))
        .where(deliveries.c.owner == owner, deliveries.c.due_at <= now)
        .order_by(deliveries.c.due_at)
        .limit(limit)
        .with_for_update(of=deliveries, skip_locked=True)
    ).all()
    chosen = notifications.c.serial.in_([row.notification or 0 for row in rows])
    told = feed.rendered(connection, connection.execute(select(notifications).where(chosen)).all())
    return [
        _to_endpoint(row, told[row.notification], now) if row.endpoint_id else _of_batch(row)
        for row in rows
        if not row.endpoint_id or row.notification in told
    ]


def _of_batch(row: AnyRow) -> Delivery:
    ids, secrets = {"batch": row.batch_id}, [row.webhook_secret]
    return Delivery(
        row.id, row.id, ids, row.owner, row.webhook_url, secrets, row.body, row.attempts + 1
    )


def _to_endpoint(row: AnyRow, notification: Notification, now: float) -> Delivery:
    secrets = [row.secret, *[row.old_secret] * ((row.old_secret_until or 0) > now)]
    ids, body = {"endpoint": row.endpoint_id}, notification.model_dump_json()
    return Delivery(
        row.id, notification.id, ids, row.owner, row.url, secrets, body, row.attempts + 1
    )
