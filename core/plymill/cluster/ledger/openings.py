"""Each owner's named sets of openings.

A name points at contents, which never change. A batch takes the contents' digest when it is
accepted, and they are kept for as long as a name or a batch refers to them.
"""

from functools import lru_cache

from sqlalchemy import ColumnElement, Connection, delete, exists, select

from plymill.cluster.ledger import batches as batch_rows
from plymill.cluster.ledger import cluster
from plymill.cluster.ledger.database import AnyRow, Database
from plymill.cluster.ledger.schema import batches, opening_contents, opening_sets
from plymill.model.errors import InputError, NotFoundError
from plymill.model.openings import Build, Contents, SetSummary, checked_name
from plymill.planning.openings.opening_set import OpeningSet

# The biggest set takes some 15 MB while it is open.
OPEN_SETS = 16


_SUMMARIES = (
    select(opening_sets, opening_contents.c.summary, batches.c.total, batches.c.pending)
    .outerjoin(opening_contents, opening_contents.c.digest == opening_sets.c.digest)
    .outerjoin(batches, batches.c.id == opening_sets.c.build_id)
    .order_by(opening_sets.c.name)
)


def named(owner: str, name: str) -> ColumnElement[bool]:
    return (opening_sets.c.owner == owner) & (opening_sets.c.name == checked_name(name))


def digest_of(connection: Connection, owner: str, name: str) -> str:
    row = connection.execute(select(opening_sets).where(named(owner, name))).one_or_none()
    if row is None:
        raise InputError(
            f"You have no set of openings named {name} on this server. "
            "Make one with `plymill openings build --server`."
        )
    if row.digest is None:
        raise InputError(f"The set of openings {name} is not built yet.")
    return str(row.digest)


@lru_cache(maxsize=OPEN_SETS)
def load(database: Database, digest: str) -> OpeningSet:
    with database.reading() as connection:
        content = select(opening_contents.c.content).where(opening_contents.c.digest == digest)
        return OpeningSet(connection.execute(content).scalar_one())


def get(database: Database, owner: str, name: str) -> SetSummary:
    with database.reading() as connection:
        return _summary(_find(connection, owner, name), cluster.state(connection).stall)


def summaries(database: Database, owner: str) -> list[SetSummary]:
    with database.reading() as connection:
        rows = connection.execute(_SUMMARIES.where(opening_sets.c.owner == owner)).all()
        stall = cluster.state(connection).stall
    return [_summary(row, stall) for row in rows]


def remove(database: Database, owner: str, name: str) -> None:
    """Forget the name and stop its build. Batches that use the set go on with it."""
    with database.writing() as connection:
        if build_id := _find(connection, owner, name).build_id:
            batch_rows.discard(connection, build_id)
        connection.execute(delete(opening_sets).where(named(owner, name)))


def erase_unused(connection: Connection) -> None:
    digest = opening_contents.c.digest
    connection.execute(
        delete(opening_contents).where(
            ~exists().where(opening_sets.c.digest == digest),
            ~exists().where(batches.c.openings == digest),
        )
    )


def _find(connection: Connection, owner: str, name: str) -> AnyRow:
    row = connection.execute(_SUMMARIES.where(named(owner, name))).one_or_none()
    if row is None:
        raise NotFoundError(f"You have no set of openings named {name} on this server.")
    return row


def _summary(row: AnyRow, stall: str | None) -> SetSummary:
    build = None
    if row.build_id:
        build = Build(positions=row.total, searched=row.total - row.pending, stalled=stall)
    return SetSummary(
        name=row.name,
        status="building" if build else "failed" if row.error else "ready",
        error=row.error,
        contents=Contents.model_validate_json(row.summary) if row.summary else None,
        build=build,
    )
