"""What an owner can see of a batch, and do to it. Another owner's batch is not found."""

from collections import Counter
from collections.abc import Sequence

from pydantic import Field
from sqlalchemy import Connection, delete, func, select

from plymill.cluster.ledger import cluster, outdated, states, uploads
from plymill.cluster.ledger.counters import Quota, describe, require_room
from plymill.cluster.ledger.database import AnyRow, Database, newest_first
from plymill.cluster.ledger.schema import UnreadUpload, batches, games
from plymill.model.batch import Batch, Kind, Queue
from plymill.model.errors import ConflictError, NotFoundError
from plymill.reading.limits import Limits

PURGE_GAMES = 500


class AcceptedBatch(Batch):
    webhook_secret: str | None = Field(description="What the webhook is signed with.")


def not_found(kind: Kind) -> NotFoundError:
    return NotFoundError(f"There is no such {'batch' if kind == Kind.GAMES else kind}.")


def find(connection: Connection, owner: str, batch_id: str, kind: Kind = Kind.GAMES) -> AnyRow:
    # PostgreSQL refuses a NUL even in a comparison.
    batch = batch_id.isalnum() and (
        connection.execute(
            select(batches).where(
                batches.c.id == batch_id, batches.c.owner == owner, ~batches.c.is_deleted
            )
        ).one_or_none()
    )
    if not batch or batch.kind != kind:
        raise not_found(kind)
    return batch


def get(database: Database, owner: str, batch_id: str) -> Batch:
    with database.reading() as connection:
        return _with_eta(connection, [find(connection, owner, batch_id)])[0]


def accepted(database: Database, owner: str, batch_id: str) -> AcceptedBatch:
    with database.reading() as connection:
        row = find(connection, owner, batch_id)
        [batch] = _with_eta(connection, [row])
    return AcceptedBatch(**dict(batch), webhook_secret=row.webhook_secret)


def page(
    database: Database, owner: str, before: int | None, limit: int
) -> tuple[list[Batch], int | None]:
    """Return the newest batches before the cursor *before*, and the next cursor if any are left."""
    own = select(batches).filter_by(
        owner=owner, queue=Queue.BULK, kind=Kind.GAMES, is_deleted=False
    )
    with database.reading() as connection:
        rows, cursor = newest_first(connection, own, before, limit)
        return _with_eta(connection, rows), cursor


def _with_eta(connection: Connection, rows: Sequence[AnyRow]) -> list[Batch]:
    """Describe an owner's consecutive batches, with how long each will take or why it is stuck."""
    state = cluster.state(connection)
    is_moving = state.positions_per_second and not state.stall
    open_rows = [row for row in rows if row.finished_at is None]
    pending = _pending_before(connection, open_rows[-1]) if open_rows and is_moving else Counter()
    described = []
    for row in reversed(rows):
        batch = describe(row)
        pending[row.owner] += row.positions_pending
        if row.finished_at is not None:
            batch.eta_seconds = 0
        elif row.is_read and is_moving:
            # Owners share the cluster equally, so no other gets more done meanwhile than this one.
            positions = sum(min(each, pending[row.owner]) for each in pending.values())
            batch.eta_seconds = round(positions / state.positions_per_second, 1)
        else:
            batch.stalled = state.stall
        described.append(batch)
    return described[::-1]


def _pending_before(connection: Connection, batch: AnyRow) -> Counter[str]:
    """Return each owner's pending positions, leaving out *batch* and its owner's later ones."""
    pending = connection.execute(
        select(batches.c.owner, func.sum(batches.c.positions_pending))
        .where(
            batches.c.finished_at.is_(None),
            batches.c.queue == batch.queue,
            (batches.c.owner != batch.owner) | (batches.c.serial < batch.serial),
        )
        .group_by(batches.c.owner)
    )
    return Counter({owner: int(positions) for owner, positions in pending})


def cancel(database: Database, owner: str, batch_id: str, limits: Limits) -> None:
    """Stop what is unfinished, and keep the rest. A batch that has ended stays as it is."""
    is_reading = get(database, owner, batch_id).status == "reading"
    upload_games = uploads.count_games(database, batch_id, limits) if is_reading else 0
    with database.writing() as connection:
        batch = find(connection, owner, batch_id)
        if batch.finished_at is None:
            states.cancel(connection, batch, is_cancelled=True, **_unread(batch, upload_games))


def refuse(database: Database, batch_id: str, error: str, limits: Limits) -> None:
    """Fail a batch whose upload turns out to be unusable."""
    upload_games = uploads.count_games(database, batch_id, limits)
    with database.writing() as connection:
        unread = select(batches).where(batches.c.id == batch_id, ~batches.c.is_read)
        if batch := connection.execute(unread).one_or_none():
            states.cancel(connection, batch, error=error, **_unread(batch, upload_games))


def _unread(batch: AnyRow, upload_games: int) -> dict[str, object]:
    if batch.is_read:
        return {}
    return {"unread": UnreadUpload.KEPT, "unread_games": max(upload_games - batch.total, 0) or None}


def remove(database: Database, owner: str, batch_id: str, kind: Kind = Kind.GAMES) -> None:
    with database.writing() as connection:
        discard(connection, find(connection, owner, batch_id, kind).id)
    while purge_some(database, batch_id):
        pass


def discard(connection: Connection, batch_id: str) -> None:
    """Stop a batch and hide it. Retention erases it, unless the caller does so first."""
    batch = connection.execute(select(batches).where(batches.c.id == batch_id)).one()
    states.cancel(connection, batch, is_deleted=True, idempotency_key=None, finished_at=0)
    outdated.add_event_of(connection, batch)


def purge_some(database: Database, batch_id: str) -> bool:
    """Erase a part of a deleted batch, to hold up no other writer. Say if more is left."""
    with database.writing() as connection:
        some = select(games.c.id).where(games.c.batch_id == batch_id).limit(PURGE_GAMES)
        if connection.execute(delete(games).where(games.c.id.in_(some))).rowcount == PURGE_GAMES:
            return True
        uploads.discard(connection, batch_id)
        connection.execute(delete(batches).where(batches.c.id == batch_id))
        return False


def retry(database: Database, owner: str, batch_id: str, quota: Quota) -> None:
    """Queue the games that failed or were cancelled, and have the rest of the upload read."""
    with database.writing() as connection:
        batch = find(connection, owner, batch_id)
        if batch.unread == UnreadUpload.LOST:
            raise ConflictError(
                "This batch's upload is no longer stored, and may have held more games. "
                "Send it again."
            )
        again = batch.failed + batch.cancelled
        if not (again or batch.unread):
            return
        is_read = batch.is_read and not batch.unread
        # A batch that was accepted can always go on, once its owner has nothing else pending.
        require_room(connection, owner, quota, min(again, quota.pending_games), is_read)
        values: dict[str, object] = {"is_read": is_read, "is_cancelled": False}
        values |= dict.fromkeys(("error", "unread", "unread_games"))
        if batch.unread:
            values["reader_until"] = 0
        states.retry(connection, batch, **values)
        outdated.add_event_of(connection, batch)
