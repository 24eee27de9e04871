"""A batch's counters, and the status that follows from them."""

import json
import secrets
import time
from collections import Counter
from datetime import UTC, datetime
from functools import cache
from typing import Any

from sqlalchemy import Column, Connection, Update, bindparam, delete, insert, update

from plymill.cluster.ledger.database import AnyRow
from plymill.cluster.ledger.schema import UnreadUpload, batches, deliveries, notifications
from plymill.model.batch import (
    Batch,
    BatchStatus,
    GameCounts,
    Kind,
    PositionCounts,
    Priority,
    Queue,
    Unread,
)

#: What is added to a batch's counters, by their names.
Change = Counter[str]


def change_batch(connection: Connection, batch_id: str, change: Change, **values: object) -> AnyRow:
    """Add *change* to a batch's counters, set *values*, and close it if nothing is left to do."""
    amounts = {f"more_{name}": int(amount) for name, amount in change.items()}
    statement = adding(batches.c.id, frozenset(amounts))
    batch = connection.execute(statement, amounts | values | {"row": batch_id}).one()
    has_more = batch.pending or not batch.is_read or batch.again_after is not None
    if not has_more and batch.finished_at is None:
        batch = change_batch(connection, batch_id, Change(), finished_at=time.time())
        # The batch of a single game is unlisted, and its game's notification says it all.
        if (batch.kind, batch.queue) == (Kind.GAMES, Queue.BULK) and not batch.is_deleted:
            _notify(connection, batch)
    return batch


@cache
def adding(key: Column[Any], amounts: frozenset[str]) -> Update:
    """Return the statement that adds each parameter `more_X` to the column X of the row `row`."""
    table = key.table
    columns = {name: table.c[name.removeprefix("more_")] for name in amounts}
    added = {column: column + bindparam(name) for name, column in columns.items()}
    return update(table).where(key == bindparam("row")).values(added).returning(table)


def _notify(connection: Connection, row: AnyRow) -> None:
    batch = describe(row)
    connection.execute(
        insert(notifications).values(
            owner=row.owner,
            type=f"batch.{batch.status}",
            created_at=row.finished_at,
            batch_id=batch.id,
            batch=batch.model_dump_json(),
        )
    )
    if row.webhook_url:
        _queue_webhook(connection, batch, row.owner)


def _queue_webhook(connection: Connection, batch: Batch, owner: str) -> None:
    data = batch.model_dump(mode="json")
    event = {"type": f"batch.{batch.status}", "timestamp": data["finished_at"], "data": data}
    # A webhook about an end before a retry must not arrive after this one.
    connection.execute(delete(deliveries).where(deliveries.c.batch_id == batch.id))
    connection.execute(
        insert(deliveries).values(
            id=f"msg_{secrets.token_hex(12)}",
            batch_id=batch.id,
            owner=owner,
            body=json.dumps(event),
            due_at=time.time(),
        )
    )


def describe(batch: AnyRow) -> Batch:
    return Batch(
        id=batch.id,
        name=batch.name,
        status=_status(batch),
        error=batch.error,
        priority=list(Priority)[batch.priority],
        preset=batch.preset,
        model=batch.model,
        rating_scale=batch.rating_scale,
        engine=batch.engine or None,
        openings=batch.openings,
        created_at=datetime.fromtimestamp(batch.created_at, UTC),
        finished_at=batch.finished_at and datetime.fromtimestamp(batch.finished_at, UTC),
        games=GameCounts(**{name: getattr(batch, name) for name in GameCounts.model_fields}),
        unread=_unread(batch),
        positions=PositionCounts(total=batch.positions, pending=batch.positions_pending),
    )


def _unread(batch: AnyRow) -> Unread | None:
    if batch.unread is None:
        return None
    return Unread(games=batch.unread_games, is_kept=batch.unread == UnreadUpload.KEPT)


def _status(batch: AnyRow) -> BatchStatus:
    if batch.is_paused and batch.finished_at is None:
        return "paused"
    if not batch.is_read:
        return "reading"
    if batch.pending or batch.again_after is not None:
        return "running"
    if batch.error:
        return "failed"
    return "cancelled" if batch.is_cancelled else "done"
