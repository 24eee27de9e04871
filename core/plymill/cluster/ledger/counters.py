"""The counters of batches and of the cluster, and the statuses and quotas that follow from them.

A counter is changed in the transaction that it counts.
"""

import json
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Table, delete, func, insert, select, update

from plymill.cluster.ledger.database import AnyRow
from plymill.cluster.ledger.schema import UnreadUpload, batches, cluster, deliveries
from plymill.model.batch import Batch, BatchStatus, GameCounts, PositionCounts, Unread
from plymill.model.errors import LimitError, QuotaError


def change_batch(
    connection: Connection, batch_id: str, changes: Mapping[str, int], **values: object
) -> AnyRow:
    """Add *changes* to a batch's counters, set *values*, and close it if nothing is left to do."""
    this_batch = update(batches).where(batches.c.id == batch_id).returning(batches)
    batch = connection.execute(this_batch.values(_added(batches, changes) | values)).one()
    if batch.is_read and not batch.pending and batch.finished_at is None:
        batch = connection.execute(this_batch.values(finished_at=time.time())).one()
        if batch.webhook_url and not batch.is_deleted:
            _queue_webhook(connection, describe(batch))
    return batch


def count(connection: Connection, changes: Mapping[Any, int]) -> None:
    """Add to the cluster's totals."""
    if any(changes.values()):
        connection.execute(update(cluster).values(_added(cluster, changes)))


def _added(table: Table, changes: Mapping[str, int]) -> dict[str, object]:
    return {name: table.c[name] + change for name, change in changes.items()}


def _queue_webhook(connection: Connection, batch: Batch) -> None:
    data = batch.model_dump(mode="json")
    event = {"type": f"batch.{batch.status}", "timestamp": data["finished_at"], "data": data}
    # A webhook about an end before a retry must not arrive after this one.
    connection.execute(delete(deliveries).where(deliveries.c.batch_id == batch.id))
    connection.execute(
        insert(deliveries).values(
            id=f"msg_{secrets.token_hex(12)}",
            batch_id=batch.id,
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
        preset=batch.preset,
        model=batch.model,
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
    if batch.error:
        return "failed"
    if batch.is_cancelled:
        return "cancelled"
    if not batch.is_read:
        return "reading"
    return "running" if batch.pending else "done"


@dataclass(frozen=True, slots=True)
class Quota:
    pending_games: int
    unread_uploads: int


def require_room(
    connection: Connection, owner: str, quota: Quota, new_games: int, is_read: bool
) -> None:
    """Raise if *new_games*, or one more upload to read, would take *owner* past the quota."""
    pending, unread = connection.execute(
        select(
            func.coalesce(func.sum(batches.c.pending), 0), func.count().filter(~batches.c.is_read)
        ).where(batches.c.finished_at.is_(None), batches.c.owner == owner)
    ).one()
    limit = f"the limit of {quota.pending_games:,} pending games (PLYMILL_MAX_PENDING_GAMES)"
    if new_games > quota.pending_games:
        raise LimitError(f"The upload alone is past {limit}.")
    if pending + new_games > quota.pending_games:
        raise QuotaError(f"You have {pending:,} games pending, and these would pass {limit}.")
    if not is_read and unread >= quota.unread_uploads:
        raise QuotaError(
            f"You have {unread} uploads that are still being read, which is the limit "
            "(PLYMILL_MAX_UNREAD_UPLOADS)."
        )
