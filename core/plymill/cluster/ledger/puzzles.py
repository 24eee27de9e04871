"""The search for a stored game's puzzles, which begins when they are first asked for.

It is a batch with a game for each candidate position. It holds no name and no other move,
and is erased with the batch of the game that it is from.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from plymill.cluster.ledger import cluster, intake
from plymill.cluster.ledger.batches import puzzle_key
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.intake import Idempotency
from plymill.cluster.ledger.schema import batches, games, unpack
from plymill.cluster.ledger.shares import Quota
from plymill.cluster.ledger.states import NewGame, failure_of
from plymill.model.batch import Kind, Queue
from plymill.model.game import Game, Notice
from plymill.planning.presets import choose_preset
from plymill.puzzles.solving import CONFIRM_DEPTH, LINES, VERSION, Solution


@dataclass(frozen=True, slots=True)
class Search:
    #: For each position its solution or its error, once there is one.
    results: list[Solution | Notice | None]
    stalled: str | None = None
    #: Whether this very call has queued it.
    is_new: bool = False


def search(
    database: Database,
    owner: str,
    game_id: str,
    positions: Sequence[Game],
    quota: Quota,
    queue: Queue,
) -> Search:
    """Return what is known of a game's candidate *positions*, and queue them if they are new."""
    asked = "\n".join([str(VERSION), *(str(each.start_fen) for each in positions)])
    key = puzzle_key(game_id, hashlib.sha256(asked.encode()).hexdigest())
    with database.reading() as connection:
        rows = connection.execute(
            select(games.c.record, games.c.error_code, games.c.error, batches.c.engine)
            .join(batches)
            .where(batches.c.owner == owner, batches.c.idempotency_key == key)
            .order_by(games.c.number)
        ).all()
        if rows:
            results = [unpack(Solution, r.record) if r.record else failure_of(r) for r in rows]
            stall = None if all(results) else cluster.state(connection).stall_of(rows[0].engine)
            return Search(results, stall)
    # The plan chooses its own searches. This preset tells what a position may cost.
    preset = choose_preset(depth=CONFIRM_DEPTH, lines=LINES).name
    submission = intake.Submission(
        owner, queue, preset, idempotency=Idempotency(key), kind=Kind.PUZZLES
    )
    chunk = intake.Chunk(list(map(NewGame.of_last_position, positions)), is_last=True)
    intake.submit(database, submission, quota, chunk)
    return Search([None] * len(positions), is_new=True)
