"""Webhooks that are yet to be delivered."""

import time
from dataclasses import dataclass

from sqlalchemy import delete, func, select, update

from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.schema import batches, deliveries


@dataclass(frozen=True, slots=True)
class Delivery:
    id: str
    batch_id: str
    url: str
    secret: str
    body: str
    #: This one included.
    attempts: int


def claim(database: Database, limit: int, lease_seconds: float) -> list[Delivery]:
    """Take deliveries that are due. One that is not settled in time is due again."""
    now = time.time()
    order = (deliveries.c.attempts, deliveries.c.due_at)
    # Owners take turns, so that one's dead receiver holds up no other's for long.
    turn = func.row_number().over(partition_by=batches.c.owner, order_by=order)
    with database.writing() as connection:
        rows = connection.execute(
            select(deliveries, batches.c.webhook_url, batches.c.webhook_secret)
            .join(batches)
            .where(deliveries.c.due_at <= now)
            .order_by(turn, *order)
            .limit(limit)
        ).all()
        connection.execute(
            update(deliveries)
            .where(deliveries.c.id.in_(row.id for row in rows))
            .values(due_at=now + lease_seconds, attempts=deliveries.c.attempts + 1)
        )
    return [
        Delivery(
            row.id, row.batch_id, row.webhook_url, row.webhook_secret, row.body, row.attempts + 1
        )
        for row in rows
    ]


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
