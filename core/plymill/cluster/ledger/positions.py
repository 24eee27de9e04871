"""Single positions. Each is a batch of one game, of which only the last position is searched."""

import hashlib
from dataclasses import dataclass, replace

from sqlalchemy import select

from plymill.cluster.ledger import batches, cluster, intake
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.identity import Once
from plymill.cluster.ledger.packing import unpack
from plymill.cluster.ledger.schema import games
from plymill.model.batch import Kind, Queue
from plymill.model.game import Game, Notice
from plymill.model.replay import final_board
from plymill.planning.position import Answer, game_over


@dataclass(frozen=True, slots=True)
class StoredPosition:
    game: Game
    preset: str
    #: The search's answer or error, once there is one.
    result: Answer | Notice | None
    stalled: str | None


def submit(
    database: Database,
    owner: str,
    game: Game,
    preset: str,
    quota: intake.Quota,
    idempotency_key: str | None = None,
) -> str:
    """Queue the last position of *game* ahead of all batches, and return its id."""
    new = intake.NewGame.of_last_position(game)
    if game_over(final_board(game)):
        new = replace(new, status="no_moves", positions=0)
    once = Once(idempotency_key, hashlib.sha256(preset.encode() + new.packed).hexdigest())
    submission = intake.Submission(owner, Queue.LIVE, preset, once=once, kind=Kind.POSITION)
    return intake.submit(database, submission, quota, intake.Helping([new], is_last=True))


def get(database: Database, owner: str, position_id: str) -> StoredPosition:
    with database.reading() as connection:
        batch = batches.find(connection, owner, position_id, Kind.POSITION)
        row = connection.execute(select(games).where(games.c.batch_id == batch.id)).one_or_none()
        stall = cluster.state(connection).stall
    if row is None or row.state == "cancelled":
        raise batches.not_found(Kind.POSITION)
    error = Notice(row.error_code, row.error) if row.error else None
    result = unpack(Answer, row.record) if row.record else error
    stalled = stall if row.finish_order is None else None
    return StoredPosition(unpack(Game, row.game), batch.preset, result, stalled)


def is_pending(database: Database, owner: str, position_id: str) -> bool:
    with database.reading() as connection:
        return batches.find(connection, owner, position_id, Kind.POSITION).finished_at is None
