"""The counters of batches and of the cluster, changed in the transaction that they count."""

import json
import secrets
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, Table, bindparam, delete, insert, update

from plymill.cluster.ledger.database import AnyRow
from plymill.cluster.ledger.schema import UnreadUpload, batches, cluster, deliveries, games, units
from plymill.cluster.ledger.summaries import Summary, complete_summaries
from plymill.model.batch import Batch, BatchStatus, GameCounts, Kind, PositionCounts, Unread
from plymill.model.game import Notice
from plymill.model.record import Status


@dataclass(frozen=True, slots=True)
class Ending:
    """How an active game ends."""

    game_key: int
    batch_id: str
    positions: int
    status: Status
    record: bytes | None = None
    error: Notice | None = None
    summary: Summary | None = None


_END_GAME = update(games).where(games.c.id == bindparam("game_key")).values(step=games.c.step + 1)


def end_games(connection: Connection, endings: Sequence[Ending]) -> None:
    if not endings:
        return
    rows = []
    statuses: Counter[str] = Counter()
    in_batch_order = sorted(endings, key=lambda ending: (ending.batch_id, ending.game_key))
    for batch_id, group in groupby(in_batch_order, lambda ending: ending.batch_id):
        ended = list(group)
        changes: dict[str, int] = dict(Counter(ending.status for ending in ended)) | {
            "pending": -len(ended),
            "positions_pending": -sum(ending.positions for ending in ended),
            "finishes": len(ended),
        }
        batch = change_batch(connection, batch_id, changes)
        if batch.kind == Kind.GAMES:
            statuses.update(ending.status for ending in ended)
        rows += [
            {
                "game_key": ending.game_key,
                "state": ending.status,
                "finish_order": order,
                "record": ending.record,
                "error_code": ending.error and ending.error.code,
                "error": ending.error and ending.error.message,
            }
            for order, ending in enumerate(ended, batch.finishes - len(ended) + 1)
        ]
    connection.execute(_END_GAME, rows)
    complete_summaries(connection, [(ending.game_key, ending.summary) for ending in endings])
    connection.execute(delete(units).where(units.c.game_id.in_(row["game_key"] for row in rows)))
    count(connection, statuses)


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
    # Word of an end from before a retry must not arrive after this.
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
