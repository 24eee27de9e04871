"""Single positions. Each is a batch of one game, of which only the last position is searched."""

import hashlib
from dataclasses import dataclass, replace

from sqlalchemy import select

from plymill.cluster.ledger import batches, cluster, intake
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.intake import Idempotency
from plymill.cluster.ledger.schema import games, unpack
from plymill.cluster.ledger.shares import Quota
from plymill.cluster.ledger.states import GameState, NewGame, failure_of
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
    quota: Quota,
    idempotency_key: str | None = None,
) -> str:
    """Queue the last position of *game* ahead of all batches, and return its id."""
    new = NewGame.of_last_position(game)
    if game_over(final_board(game)):
        new = replace(new, status="no_moves", positions=0)
    idempotency = Idempotency(
        idempotency_key, hashlib.sha256(preset.encode() + new.packed).hexdigest()
    )
    submission = intake.Submission(
        owner, Queue.LIVE, preset, idempotency=idempotency, kind=Kind.POSITION
    )
    return intake.submit(database, submission, quota, intake.Chunk([new], is_last=True))


def get(database: Database, owner: str, position_id: str) -> StoredPosition:
    with database.reading() as connection:
        batch = batches.find(connection, owner, position_id, Kind.POSITION)
        row = connection.execute(select(games).where(games.c.batch_id == batch.id)).one_or_none()
        stall = cluster.state(connection).stall_of(batch.engine)
    if row is None or row.state == GameState.CANCELLED:
        raise batches.not_found(Kind.POSITION)
    result = unpack(Answer, row.record) if row.record else failure_of(row)
    stalled = stall if row.finish_order is None else None
    return StoredPosition(unpack(Game, row.game), batch.preset, result, stalled)


def is_pending(database: Database, owner: str, position_id: str) -> bool:
    with database.reading() as connection:
        return batches.find(connection, owner, position_id, Kind.POSITION).finished_at is None
