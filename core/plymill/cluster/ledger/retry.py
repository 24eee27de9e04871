"""Taking a batch up again where it failed or was cancelled."""

from sqlalchemy import update

from plymill.cluster.ledger.batches import find
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.intake import Quota, require_room
from plymill.cluster.ledger.schema import GameState, UnreadUpload, games
from plymill.cluster.ledger.tally import change_batch
from plymill.model.errors import ConflictError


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
        # A batch that was accepted can always go on, once its sender has nothing else pending.
        require_room(connection, owner, quota, min(again, quota.pending_games), is_read)
        positions = connection.scalars(
            update(games)
            .where(games.c.batch_id == batch_id, games.c.state.in_(("failed", "cancelled")))
            .values(state=GameState.WAITING, finish_order=None, error_code=None, error=None)
            .returning(games.c.positions)
        ).all()
        changes = {
            "failed": -batch.failed,
            "cancelled": -batch.cancelled,
            "pending": again,
            "positions_pending": sum(positions),
        }
        values: dict[str, object] = {"is_read": is_read, "is_cancelled": False}
        values |= dict.fromkeys(("finished_at", "error", "unread", "unread_games"))
        if batch.unread:
            values["reader_until"] = 0
        change_batch(connection, batch_id, changes, **values)
