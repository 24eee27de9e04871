"""Each owner's named sets of openings, and building or uploading them.

A name points at contents, which never change. A batch takes the contents' digest when it is
accepted, and they are kept for as long as a name or a batch refers to them. A build is a bulk
batch with a game for each position, and becomes the set's contents when it ends.
"""

import hashlib
from collections.abc import Sequence
from functools import lru_cache

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, update

from plymill.cluster.ledger import batches as batch_rows
from plymill.cluster.ledger import cluster, intake
from plymill.cluster.ledger.database import AnyRow, Database, lock
from plymill.cluster.ledger.events.schema import event_edits
from plymill.cluster.ledger.intake import Idempotency
from plymill.cluster.ledger.schema import batches, games, opening_contents, opening_sets, unpack
from plymill.cluster.ledger.shares import Quota
from plymill.cluster.ledger.states import NewGame
from plymill.model.batch import Kind, Queue
from plymill.model.errors import ConflictError, NotFoundError
from plymill.model.game import Game
from plymill.model.openings import Build, Contents, SetSummary, checked_name
from plymill.planning.opening_positions import as_game
from plymill.planning.opening_set import OpeningSet, Origin, pack_set
from plymill.planning.position import Answer

# The biggest set takes some 15 MB while it is open.
OPEN_SETS = 16
# Sets are kept until they are removed, whatever the retention.
MAX_SETS = 20
# Sets change seldom, so one lock serves them all.
_SETS = "opening sets"

_SUMMARIES = (
    select(opening_sets, opening_contents.c.summary, *batches.c["total", "pending", "engine"])
    .outerjoin(opening_contents, opening_contents.c.digest == opening_sets.c.digest)
    .outerjoin(batches, batches.c.id == opening_sets.c.build_id)
    .order_by(opening_sets.c.name)
)
_CONTENT = select(opening_contents.c.content)
_BUILDS = select(opening_sets.c.build_id).join(batches, batches.c.id == opening_sets.c.build_id)
_ENDED = _BUILDS.where(batches.c.finished_at.is_not(None)).limit(1)


def _named(owner: str, name: str) -> ColumnElement[bool]:
    return (opening_sets.c.owner == owner) & (opening_sets.c.name == checked_name(name))


@lru_cache(maxsize=OPEN_SETS)
def load(database: Database, digest: str) -> OpeningSet:
    with database.reading() as connection:
        return OpeningSet(connection.execute(_CONTENT.filter_by(digest=digest)).scalar_one())


def export(database: Database, owner: str, name: str) -> bytes:
    with database.reading() as connection:
        _find(connection, owner, name)
        its_contents = _CONTENT.where(opening_contents.c.digest == opening_sets.c.digest)
        packed = connection.scalar(its_contents.where(_named(owner, name)))
    if packed is None:
        raise ConflictError(f"The set of openings {name} is not built yet.")
    return bytes(packed)


def store(database: Database, owner: str, name: str, packed: bytes) -> None:
    """Give the name to a set that has been checked. It replaces any build of this name."""
    contents = OpeningSet(packed).contents()
    with database.writing() as connection:
        lock(connection, _SETS)
        _reserve_name(connection, owner, name)
        if build_id := _find(connection, owner, name).build_id:
            batch_rows.discard(connection, build_id)
        _keep(connection, contents, packed)
        its_set = update(opening_sets).where(_named(owner, name))
        connection.execute(its_set.values(digest=contents.digest, build_id=None, error=None))
    # Else a run of uploads could leave old contents behind faster than the upkeep erases them.
    erase_unused(database)


def _keep(connection: Connection, contents: Contents, packed: bytes) -> None:
    if not connection.scalar(select(opening_contents.c.digest).filter_by(digest=contents.digest)):
        connection.execute(
            insert(opening_contents).values(
                digest=contents.digest, summary=contents.model_dump_json(), content=packed
            )
        )


def get(database: Database, owner: str, name: str) -> SetSummary:
    with database.reading() as connection:
        return _summary(_find(connection, owner, name), cluster.state(connection))


def summaries(database: Database, owner: str) -> list[SetSummary]:
    with database.reading() as connection:
        rows = connection.execute(_SUMMARIES.where(opening_sets.c.owner == owner)).all()
        state = cluster.state(connection)
    return [_summary(row, state) for row in rows]


def remove(database: Database, owner: str, name: str) -> None:
    """Forget the name and stop its build. Batches that use the set go on with it."""
    with database.writing() as connection:
        lock(connection, _SETS)
        if build_id := _find(connection, owner, name).build_id:
            batch_rows.discard(connection, build_id)
        connection.execute(delete(opening_sets).where(_named(owner, name)))


def erase_unused(database: Database) -> None:
    digest = opening_contents.c.digest
    is_unused = (
        ~exists().where(opening_sets.c.digest == digest),
        ~exists().where(batches.c.openings == digest),
        ~exists().where(event_edits.c.openings == digest),
    )
    with database.reading() as connection:
        unused = connection.scalar(select(digest).where(*is_unused).limit(1))
    if unused:
        with database.writing() as connection:
            lock(connection, _SETS)
            connection.execute(delete(opening_contents).where(digest == unused, *is_unused))


def _find(connection: Connection, owner: str, name: str) -> AnyRow:
    row = connection.execute(_SUMMARIES.where(_named(owner, name))).one_or_none()
    if row is None:
        raise NotFoundError(f"You have no set of openings named {name} on this server.")
    return row


def _summary(row: AnyRow, state: cluster.ClusterState) -> SetSummary:
    build = None
    if row.build_id:
        stall = state.stall_of(row.engine)
        build = Build(positions=row.total, searched=row.total - row.pending, stalled=stall)
    return SetSummary(
        name=row.name,
        status="building" if build else "failed" if row.error else "ready",
        error=row.error,
        contents=Contents.model_validate_json(row.summary) if row.summary else None,
        build=build,
    )


def start_build(
    database: Database,
    owner: str,
    name: str,
    positions: Sequence[str],
    preset: str,
    quota: Quota,
) -> str:
    """Return the batch that searches these EPDs. It replaces any other build of this name."""
    digest = hashlib.sha256("\n".join([preset, *sorted(positions)]).encode()).hexdigest()
    submission = intake.Submission(
        owner, Queue.BULK, preset, idempotency=Idempotency(digest=digest), kind=Kind.OPENINGS
    )
    new = [NewGame.of_last_position(as_game(epd)) for epd in positions]
    with database.writing() as connection:
        lock(connection, _SETS)
        earlier = connection.execute(
            _BUILDS.add_columns(batches.c.request_digest).where(_named(owner, name))
        ).one_or_none()
        if earlier and earlier.request_digest == digest:
            return str(earlier.build_id)
        if earlier:
            batch_rows.discard(connection, earlier.build_id)
        _reserve_name(connection, owner, name)
        batch_id = intake.accept(connection, submission, quota, intake.Chunk(new, is_last=True))
        connection.execute(
            update(opening_sets).where(_named(owner, name)).values(build_id=batch_id, error=None)
        )
        return batch_id


def _reserve_name(connection: Connection, owner: str, name: str) -> None:
    if connection.scalar(select(opening_sets.c.name).where(_named(owner, name))):
        return
    owned = select(func.count()).where(opening_sets.c.owner == owner)
    if connection.execute(owned).scalar_one() >= MAX_SETS:
        raise ConflictError(f"You have {MAX_SETS} sets of openings, the limit. Remove one first.")
    connection.execute(insert(opening_sets).values(owner=owner, name=name))


def finish_build(database: Database) -> None:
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
        _end_build(database, build_id, error)
    elif len(engines) != 1:
        _end_build(database, build_id, "The cluster's engine changed during the build.")
    else:
        found = {epd: answer.found for epd, answer in answers.items()}
        _end_build(database, build_id, pack_set(Origin(engines.pop(), rows[0].preset), found))


def _end_build(database: Database, build_id: str, outcome: bytes | str) -> None:
    """Store a build's packed set or its error, unless it was replaced or removed meanwhile."""
    contents = OpeningSet(outcome).contents() if isinstance(outcome, bytes) else None
    values = {"digest": contents.digest} if contents else {"error": outcome}
    its_set = update(opening_sets).where(opening_sets.c.build_id == build_id)
    with database.writing() as connection:
        lock(connection, _SETS)
        if not connection.execute(its_set.values(build_id=None, **values)).rowcount:
            return
        batch_rows.discard(connection, build_id)
        if contents and isinstance(outcome, bytes):
            _keep(connection, contents, outcome)
