"""Building a set on a cluster: a bulk batch with a game for each position, sealed when it ends."""

import hashlib
from collections.abc import Sequence

from sqlalchemy import Connection, func, insert, select, update

from plymill.cluster.ledger import batches as batch_rows
from plymill.cluster.ledger import intake
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.identity import Once
from plymill.cluster.ledger.openings import named
from plymill.cluster.ledger.packing import unpack
from plymill.cluster.ledger.schema import batches, games, opening_contents, opening_sets
from plymill.model.batch import Kind, Queue
from plymill.model.errors import ConflictError
from plymill.model.game import Game
from plymill.planning.openings.choosing import as_game
from plymill.planning.openings.opening_set import OpeningSet, Origin, pack_set
from plymill.planning.position import Answer

# Sets are kept until they are removed, whatever the retention.
MAX_SETS = 20

_BUILDS = select(opening_sets.c.build_id).join(batches, batches.c.id == opening_sets.c.build_id)
_ENDED = _BUILDS.where(batches.c.finished_at.is_not(None)).limit(1)


def start(
    database: Database,
    owner: str,
    name: str,
    positions: Sequence[str],
    preset: str,
    quota: intake.Quota,
) -> str:
    """Return the batch that searches these EPDs. It replaces any other build of this name."""
    digest = hashlib.sha256("\n".join([preset, *sorted(positions)]).encode()).hexdigest()
    submission = intake.Submission(
        owner, Queue.BULK, preset, once=Once(digest=digest), kind=Kind.OPENINGS
    )
    new = [intake.NewGame.of_last_position(as_game(epd)) for epd in positions]
    with database.writing() as connection:
        earlier = connection.execute(
            _BUILDS.add_columns(batches.c.request_digest).where(named(owner, name))
        ).one_or_none()
        if earlier and earlier.request_digest == digest:
            return str(earlier.build_id)
        if earlier:
            batch_rows.discard(connection, earlier.build_id)
        _reserve_name(connection, owner, name)
        batch_id = intake.accept(connection, submission, quota, intake.Helping(new, is_last=True))
        connection.execute(
            update(opening_sets).where(named(owner, name)).values(build_id=batch_id, error=None)
        )
        return batch_id


def _reserve_name(connection: Connection, owner: str, name: str) -> None:
    if connection.scalar(select(opening_sets.c.name).where(named(owner, name))):
        return
    owned = select(func.count()).where(opening_sets.c.owner == owner)
    if connection.execute(owned).scalar_one() >= MAX_SETS:
        raise ConflictError(f"You have {MAX_SETS} sets of openings, the limit. Remove one first.")
    connection.execute(insert(opening_sets).values(owner=owner, name=name))


def seal_one(database: Database) -> None:
    """Make a build that has ended, if there is one, into its set."""
    with database.reading() as connection:
        build_id = connection.scalar(_ENDED)
        if build_id is None:
            return
        rows = connection.execute(
            select(games.c.game, games.c.record, games.c.error, batches.c.preset)
            .join(batches)
            .where(games.c.batch_id == build_id)
        ).all()
    answers = {
        str(unpack(Game, row.game).start_fen): unpack(Answer, row.record)
        for row in rows
        if row.record
    }
    engines = {answer.engine for answer in answers.values()}
    if failed := [row.error for row in rows if not row.record]:
        error = f"{len(failed):,} of {len(rows):,} positions were not searched. {failed[0]}"
        _end(database, build_id, error)
    elif len(engines) != 1:
        _end(database, build_id, "The cluster's engine changed during the build.")
    else:
        found = {epd: answer.found for epd, answer in answers.items()}
        _end(database, build_id, pack_set(Origin(engines.pop(), rows[0].preset), found))


def _end(database: Database, build_id: str, outcome: bytes | str) -> None:
    """Store a build's packed set or its error, unless it was replaced or removed meanwhile."""
    contents = OpeningSet(outcome).contents() if isinstance(outcome, bytes) else None
    values = {"digest": contents.digest} if contents else {"error": outcome}
    its_set = update(opening_sets).where(opening_sets.c.build_id == build_id)
    with database.writing() as connection:
        if not connection.execute(its_set.values(build_id=None, **values)).rowcount:
            return
        batch_rows.discard(connection, build_id)
        stored = select(opening_contents.c.digest)
        if contents and not connection.scalar(stored.filter_by(digest=contents.digest)):
            connection.execute(
                insert(opening_contents).values(
                    digest=contents.digest, summary=contents.model_dump_json(), content=outcome
                )
            )
