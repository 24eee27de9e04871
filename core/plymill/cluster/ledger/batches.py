"""What an owner can see of a batch, and do to it. Another owner's batch is not found."""

import time
from collections.abc import Callable, Sequence

from pydantic import Field
from sqlalchemy import Connection, delete, select, text

from plymill.cluster.ledger import cluster, shares, states, uploads, usage
from plymill.cluster.ledger.counters import Change, change_batch, describe
from plymill.cluster.ledger.database import STEP_ROWS, AnyRow, Database, lock, newest_first
from plymill.cluster.ledger.schema import CANCELLING, UnreadUpload, batches, games
from plymill.cluster.ledger.shares import Quota, require_room
from plymill.model.batch import Batch, Kind, Priority, Queue
from plymill.model.errors import ConflictError, NotFoundError
from plymill.reading.limits import Limits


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
    """Describe batches, with how long each will take or why it is stuck."""
    state = cluster.state(connection)
    described = [describe(row) for row in rows]
    for row, batch in zip(rows, described, strict=True):
        if row.finished_at is not None:
            batch.eta_seconds = 0
            continue
        if row.is_paused:
            continue
        batch.stalled = state.stall_of(row.engine) or _quota_stall(connection, row)
        if row.is_read and not batch.stalled and (pace := state.cost_per_second(row.engine)):
            batch.eta_seconds = round(shares.cost_until_done(connection, row) / pace, 1)
    return described


def _quota_stall(connection: Connection, batch: AnyRow) -> str | None:
    if batch.is_read or batch.pending or usage.games_left(connection, batch.owner) != 0:
        return None
    return "Your quota of games is used up. The rest of the upload is read from midnight UTC."


def prioritise(database: Database, owner: str, batch_id: str, priority: Priority) -> None:
    with database.writing() as connection:
        batch = find(connection, owner, batch_id)
        change_batch(connection, batch.id, Change(), priority=priority.rank)


def pause(database: Database, owner: str, batch_id: str, *, is_paused: bool) -> None:
    """Have none of a batch's games started, or go on with them. Those in flight still end."""
    with database.writing() as connection:
        if find(connection, owner, batch_id).finished_at is None:
            shares.reassign(connection, [batch_id], is_paused=is_paused)


def lock_batch(connection: Connection, batch_id: str) -> AnyRow | None:
    """Keep others from reading on, stopping, retrying or erasing a batch, and return it.

    Its row stays free, for the aggregators that search it.
    """
    lock(connection, "batch", batch_id)
    return connection.execute(select(batches).filter_by(id=batch_id)).one_or_none()


def cancel(database: Database, owner: str, batch_id: str, limits: Limits) -> None:
    """Stop what is unfinished, and keep the rest. A batch that has ended stays as it is."""
    with database.reading() as connection:
        is_reading = not find(connection, owner, batch_id).is_read
    upload_games = uploads.count_games(database, batch_id, limits) if is_reading else 0
    with database.writing() as connection:
        batch = lock_batch(connection, batch_id)
        if batch is None or not _is_open(connection, batch_id):
            return
        _stop(connection, batch, upload_games, is_cancelled=True)
    in_steps(lambda: cancel_some(database, batch_id))


def _is_open(connection: Connection, batch_id: str) -> bool:
    """Lock the batch's row as well, so that its last game cannot end before the commit."""
    row = select(batches.c.id).filter_by(id=batch_id, finished_at=None)
    return connection.scalar(row.with_for_update(key_share=True)) is not None


def refuse(database: Database, batch_id: str, error: str, limits: Limits) -> None:
    """Fail a batch whose upload turns out to be unusable."""
    upload_games = uploads.count_games(database, batch_id, limits)
    with database.writing() as connection:
        batch = lock_batch(connection, batch_id)
        if batch is None or batch.is_read:
            return
        _stop(connection, batch, upload_games, error=error)
    in_steps(lambda: cancel_some(database, batch_id))


def _stop(connection: Connection, batch: AnyRow, upload_games: int, **values: object) -> None:
    """From here on none of the batch's games is claimed, and `cancel_some` ends them."""
    if not batch.is_read:
        values["unread"] = UnreadUpload.KEPT
        values["unread_games"] = max(upload_games - batch.total, 0) or None
    change_batch(connection, batch.id, Change(), is_read=True, again_after=None, **values)


def cancel_some(database: Database, batch_id: str) -> bool:
    """Cancel some games of a batch that has been stopped, and say whether it had any."""
    with database.writing() as connection:
        batch = lock_batch(connection, batch_id)
        if not (batch and batch.pending and _is_stopped(batch)):
            return False
        states.cancel(connection, batch_id)
        return True


def _is_stopped(batch: AnyRow) -> bool:
    return bool(batch.is_cancelled or batch.error or batch.is_deleted)


def finish_cancelling(database: Database) -> bool:
    """Go on with a cancelling whose process may have died, and say whether there was one."""
    with database.reading() as connection:
        batch_id = connection.scalar(select(batches.c.id).where(text(CANCELLING)).limit(1))
    return batch_id is not None and cancel_some(database, batch_id)


def remove(database: Database, owner: str, batch_id: str, kind: Kind = Kind.GAMES) -> None:
    with database.writing() as connection:
        if event_id := find(connection, owner, batch_id, kind).event_id:
            raise ConflictError(f"This batch has games of the event {event_id}. Delete the event.")
        discard(connection, batch_id)
    purge(database, batch_id)


def purge(database: Database, batch_id: str) -> None:
    in_steps(lambda: purge_some(database, batch_id))


def discard(connection: Connection, batch_id: str) -> None:
    """Stop a batch and hide it. Retention erases it, unless the caller does so first."""
    if lock_batch(connection, batch_id):
        values = {"is_deleted": True, "is_read": True, "idempotency_key": None, "finished_at": 0}
        change_batch(connection, batch_id, Change(), again_after=None, **values)


def purge_some(database: Database, batch_id: str) -> bool:
    """Erase a part of a deleted batch, and say whether more is left."""
    if cancel_some(database, batch_id) or uploads.discard_some(database, batch_id):
        return True
    if erase_puzzle_search(database, batch_id):
        return True
    with database.writing() as connection:
        lock_batch(connection, batch_id)
        some = select(games.c.id).where(games.c.batch_id == batch_id).limit(STEP_ROWS)
        if connection.execute(delete(games).where(games.c.id.in_(some))).rowcount == STEP_ROWS:
            return True
        connection.execute(delete(batches).where(batches.c.id == batch_id))
        return False


def puzzle_key(game_id: str, digest: str = "") -> str:
    """Return the idempotency key of a search for puzzles. No header can hold its line break."""
    return f"{game_id}\n{digest}"


def erase_puzzle_search(database: Database, batch_id: str, game_id: str | None = None) -> bool:
    """Erase one search for the puzzles of a batch, or of one of its games. Say if there was any."""
    key, source = batches.c.idempotency_key, batches.alias()
    found = select(batches.c.id).where(
        batches.c.owner == select(source.c.owner).filter_by(id=batch_id).scalar_subquery(),
        # A range, which the index can answer under any collation.
        key.between(batch_id, f"{batch_id}z"),
        key.startswith(puzzle_key(game_id) if game_id else f"{batch_id}-"),
        batches.c.kind == Kind.PUZZLES,
    )
    with database.reading() as connection:
        search_id = connection.scalar(found.limit(1))
    if search_id:
        with database.writing() as connection:
            discard(connection, search_id)
        while purge_some(database, search_id):
            pass
    return search_id is not None


def retry(database: Database, owner: str, batch_id: str, quota: Quota) -> None:
    """Queue the games that failed or were cancelled, and have the rest of the upload read."""
    with database.writing() as connection:
        lock_batch(connection, find(connection, owner, batch_id).id)
        batch = find(connection, owner, batch_id)
        if batch.unread == UnreadUpload.LOST:
            raise ConflictError(
                "This batch's upload is no longer stored, and may have held more games. "
                "Send it again."
            )
        again = batch.failed + batch.cancelled
        if not (again or batch.unread or _is_stopped(batch)):
            return
        is_read = batch.is_read and not batch.unread
        # A batch that was accepted can always go on, once its owner has nothing else pending.
        require_room(connection, owner, quota, min(again, quota.pending_games), is_read)
        values: dict[str, object] = {"is_read": is_read, "is_cancelled": False}
        if not batch.pending:
            values["is_paused"] = False
        values |= dict.fromkeys(("error", "unread", "unread_games"))
        if batch.unread:
            values["reader_until"] = 0
        last = states.retry(connection, batch_id, states.RETRIABLE, -1, **values)

    def retry_more() -> bool:
        nonlocal last
        with database.writing() as connection:
            batch = lock_batch(connection, batch_id)
            if last is None or batch is None or _is_stopped(batch):
                return False
            last = states.retry(connection, batch_id, states.RETRIABLE, last)
            return last is not None

    in_steps(retry_more)


def in_steps(step: Callable[[], bool]) -> None:
    """Repeat *step* while it has more to do, and leave other writers half of the time."""
    started = time.monotonic()
    while step():
        time.sleep(time.monotonic() - started)
        started = time.monotonic()
