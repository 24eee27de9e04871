"""What was sent before there was an API key, and handing it to a key."""

from dataclasses import dataclass
from itertools import count

from sqlalchemy import Connection, Table, func, select, update

from plymill.cluster.ledger import shares, usage
from plymill.cluster.ledger.database import STEP_ROWS, Database
from plymill.cluster.ledger.events.schema import events
from plymill.cluster.ledger.keys import KEYLESS, active_owner
from plymill.cluster.ledger.schema import (
    batches,
    deliveries,
    endpoints,
    erasures,
    links,
    notifications,
    opening_sets,
    summaries,
)
from plymill.model.batch import Kind, Queue

# With its suffix, a new name stays within the 64 characters of a set's.
KEPT_NAME_CHARACTERS = 50


@dataclass(frozen=True, slots=True)
class Holdings:
    batches: int
    single_games: int
    positions: int
    events: int
    opening_sets: int

    def describe(self) -> str:
        """Return what there is in words, or an empty string.

        >>> Holdings(2, 0, 0, 1, 0).describe()
        '2 batches, 1 event'
        """
        counts = (
            (self.batches, "batch", "batches"),
            (self.single_games, "single game", "single games"),
            (self.positions, "position", "positions"),
            (self.events, "event", "events"),
            (self.opening_sets, "set of openings", "sets of openings"),
        )
        return ", ".join(f"{n:,} {one if n == 1 else many}" for n, one, many in counts if n)


@dataclass(frozen=True, slots=True)
class Adoption:
    holdings: Holdings
    #: The new name of each set of openings whose name the key had in use.
    renamed: dict[str, str]


def holdings(database: Database) -> Holdings:
    with database.reading() as connection:
        return _holdings(connection)


def _holdings(connection: Connection) -> Holdings:
    def rows(table: Table, **values: object) -> int:
        keyless = select(func.count()).select_from(table).filter_by(owner=KEYLESS, **values)
        return connection.execute(keyless).scalar_one()

    return Holdings(
        batches=rows(batches, is_deleted=False, kind=Kind.GAMES, queue=Queue.BULK),
        single_games=rows(batches, is_deleted=False, kind=Kind.GAMES, queue=Queue.LIVE),
        positions=rows(batches, is_deleted=False, kind=Kind.POSITION),
        events=rows(events),
        opening_sets=rows(opening_sets),
    )


def adopt(database: Database, key_id: str) -> Adoption:
    """Hand all of it to a key, at once. Work that is under way goes on."""
    with database.writing() as connection:
        owner, held = active_owner(connection, key_id), _holdings(connection)
        renamed = _rename_sets(connection, owner)
        for table in (batches, events):
            _drop_clashing_idempotency_keys(connection, table, owner)
        for table in (events, opening_sets, links, endpoints, deliveries, notifications, erasures):
            connection.execute(update(table).where(table.c.owner == KEYLESS).values(owner=owner))
        keyless = select(batches.c.id).filter_by(owner=KEYLESS).limit(STEP_ROWS)
        while some := connection.scalars(keyless).all():
            shares.reassign(connection, some, owner=owner)
            theirs = update(summaries).where(summaries.c.batch_id.in_(some))
            connection.execute(theirs.values(owner=owner))
        usage.hand_over(connection, KEYLESS, owner)
    return Adoption(held, renamed)


def _drop_clashing_idempotency_keys(connection: Connection, table: Table, owner: str) -> None:
    """An idempotency key that both owners have used goes on meaning *owner*'s request."""
    own = table.alias()
    used = select(own.c.idempotency_key).where(own.c.owner == owner)
    connection.execute(
        update(table)
        .where(table.c.owner == KEYLESS, table.c.idempotency_key.in_(used))
        .values(idempotency_key=None)
    )


def _rename_sets(connection: Connection, owner: str) -> dict[str, str]:
    keyless, own = (
        set(connection.scalars(select(opening_sets.c.name).filter_by(owner=each)))
        for each in (KEYLESS, owner)
    )
    renamed: dict[str, str] = {}
    for name in sorted(keyless & own):
        taken = {*keyless, *own, *renamed.values()}
        names = (f"{name[:KEPT_NAME_CHARACTERS]}-{number}" for number in count(2))
        renamed[name] = next(each for each in names if each not in taken)
        connection.execute(
            update(opening_sets).filter_by(owner=KEYLESS, name=name).values(name=renamed[name])
        )
    return renamed
