"""What a sender can see of a batch, and do to it. Another sender's batch is not found."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection, delete, func, select, update

from plymill.cluster.ledger import cluster, uploads
from plymill.cluster.ledger.database import AnyRow, Database
from plymill.cluster.ledger.schema import ACTIVE, UnreadUpload, batches, games, units
from plymill.cluster.ledger.tally import change_batch, count, describe
from plymill.model.batch import Batch, Kind, Queue
from plymill.model.errors import NotFoundError

PURGE_GAMES = 500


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
        return _with_outlook(connection, [find(connection, owner, batch_id)])[0]


def webhook_secret(database: Database, owner: str, batch_id: str) -> str | None:
    with database.reading() as connection:
        secret: str | None = find(connection, owner, batch_id).webhook_secret
        return secret


def page(
    database: Database, owner: str, before: int | None, limit: int
) -> tuple[list[Batch], int | None]:
    """Return the newest batches before the cursor *before*, and the next cursor if any are left."""
    newest = (
        select(batches)
        .where(batches.c.owner == owner, batches.c.queue == Queue.BULK, ~batches.c.is_deleted)
        .where(batches.c.kind == Kind.GAMES)
        .order_by(batches.c.serial.desc())
        .limit(limit + 1)
    )
    if before is not None:
        newest = newest.where(batches.c.serial < before)
    with database.reading() as connection:
        rows = connection.execute(newest).all()
        cursor = rows[limit - 1].serial if len(rows) > limit else None
        return _with_outlook(connection, rows[:limit]), cursor


def _with_outlook(connection: Connection, rows: Sequence[AnyRow]) -> list[Batch]:
    """Describe a sender's consecutive batches, with how long each will take or why it is stuck."""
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
            # Senders share the cluster equally, so no other gets more done meanwhile than this one.
            positions = sum(min(each, pending[row.owner]) for each in pending.values())
            batch.eta_seconds = round(positions / state.positions_per_second, 1)
        else:
            batch.stalled = state.stall
        described.append(batch)
    return described[::-1]


def _pending_before(connection: Connection, batch: AnyRow) -> Counter[str]:
    """Return each sender's pending positions, leaving out *batch* and its sender's later ones."""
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


def cancel(database: Database, owner: str, batch_id: str, upload_games: int = 0) -> None:
    """Stop what is unfinished, and keep the rest. A batch that has ended stays as it is.

    *upload_games* is the fewest that its upload holds, if that is still being read.
    """
    with database.writing() as connection:
        batch = find(connection, owner, batch_id)
        if batch.finished_at is None:
            _stop(connection, batch, is_cancelled=True, **_unread(batch, upload_games))


def refuse(database: Database, batch_id: str, error: str, upload_games: int) -> None:
    """Fail a batch whose upload turns out to be unusable."""
    with database.writing() as connection:
        unread = select(batches).where(batches.c.id == batch_id, ~batches.c.is_read)
        if batch := connection.execute(unread).one_or_none():
            _stop(connection, batch, error=error, **_unread(batch, upload_games))


def _unread(batch: AnyRow, upload_games: int) -> dict[str, object]:
    if batch.is_read:
        return {}
    return {"unread": UnreadUpload.KEPT, "unread_games": max(upload_games - batch.total, 0) or None}


def _stop(connection: Connection, batch: AnyRow, **values: object) -> None:
    in_batch = games.c.batch_id == batch.id
    active = select(games.c.id).where(in_batch, games.c.state.in_(ACTIVE))
    connection.execute(delete(units).where(units.c.game_id.in_(active)))
    connection.execute(
        update(games)
        .where(in_batch, games.c.finish_order.is_(None))
        .values(
            state="cancelled",
            step=games.c.step + 1,
            finish_order=batch.finishes + games.c.number + 1,
        )
    )
    changes = {
        "cancelled": batch.pending,
        "pending": -batch.pending,
        "positions_pending": -batch.positions_pending,
        "finishes": batch.total,
    }
    change_batch(connection, batch.id, changes, is_read=True, **values)
    if batch.kind == Kind.GAMES:
        count(connection, {"cancelled": batch.pending})


def remove(database: Database, owner: str, batch_id: str, kind: Kind = Kind.GAMES) -> None:
    with database.writing() as connection:
        discard(connection, find(connection, owner, batch_id, kind).id)
    while purge_some(database, batch_id):
        pass


def discard(connection: Connection, batch_id: str) -> None:
    """Stop a batch and hide it. Retention erases it, unless the caller does so first."""
    batch = connection.execute(select(batches).where(batches.c.id == batch_id)).one()
    _stop(connection, batch, is_deleted=True, idempotency_key=None, finished_at=0)


def purge_some(database: Database, batch_id: str) -> bool:
    """Erase a part of a deleted batch, to hold up no other writer. Say if more is left."""
    with database.writing() as connection:
        some = select(games.c.id).where(games.c.batch_id == batch_id).limit(PURGE_GAMES)
        if connection.execute(delete(games).where(games.c.id.in_(some))).rowcount == PURGE_GAMES:
            return True
        uploads.discard(connection, batch_id)
        connection.execute(delete(batches).where(batches.c.id == batch_id))
        return False
