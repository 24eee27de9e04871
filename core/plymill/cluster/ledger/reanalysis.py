"""Searching a batch's games again, in place. Each keeps its record until it has the next."""

from sqlalchemy import func, select

from plymill.cluster.ledger import cluster, states, usage
from plymill.cluster.ledger.batches import find, in_steps, lock_batch
from plymill.cluster.ledger.counters import Change, change_batch
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.schema import batches, games
from plymill.cluster.ledger.shares import Quota, require_room
from plymill.cluster.ledger.states import IS_KEPT, RETRIABLE, GameState
from plymill.model.errors import ConflictError
from plymill.planning.presets import position_cost, preset_named


def start(database: Database, owner: str, batch_id: str, quota: Quota, preset: str | None) -> None:
    """Queue all of an ended batch's games for the present engine."""
    with database.writing() as connection:
        lock_batch(connection, find(connection, owner, batch_id).id)
        batch = find(connection, owner, batch_id)
        if batch.event_id:
            raise ConflictError(f"This batch is of the event {batch.event_id}. Search the event.")
        if batch.finished_at is None or batch.unread:
            raise ConflictError(
                "This batch has not ended, or not been read whole. Finish it first."
            )
        erased = select(func.count(games.c.id)).filter_by(
            batch_id=batch_id, state=GameState.CANCELLED
        )
        again = batch.done + batch.failed + batch.cancelled
        again -= connection.scalar(erased.where(~IS_KEPT))
        require_room(connection, owner, quota, min(again, quota.pending_games), is_read=True)
        usage.require_quota(connection, owner, again)
        engine, preset = str(cluster.pin(connection) or ""), preset or batch.preset
        change_batch(
            connection,
            batch_id,
            Change(),
            preset=preset,
            position_cost=position_cost(preset_named(preset)),
            engine=engine,
            # Stored openings are those of one engine.
            openings=batch.openings if engine == batch.engine else None,
            is_cancelled=False,
            is_paused=False,
            finished_at=None,
            again_after=-1,
        )
        usage.add(connection, owner, {"games_sent": again})
    in_steps(lambda: _queue_some(database, batch_id))


def go_on(database: Database) -> bool:
    """Go on with a queueing whose process may have died, and say whether there is more of it."""
    under_way = select(batches.c.id).where(batches.c.again_after.is_not(None)).limit(1)
    with database.reading() as connection:
        batch_id = connection.scalar(under_way)
    return batch_id is not None and _queue_some(database, batch_id)


def _queue_some(database: Database, batch_id: str) -> bool:
    with database.writing() as connection:
        batch = lock_batch(connection, batch_id)
        if batch is None or batch.again_after is None:
            return False
        last = states.retry(connection, batch_id, (*RETRIABLE, GameState.DONE), batch.again_after)
        change_batch(connection, batch_id, Change(), again_after=last)
    return last is not None
