"""Reading and removing events. Another owner's event is not found."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Column, Connection, delete, select

from plymill.cluster.ledger import batches as batch_ledger
from plymill.cluster.ledger import cluster
from plymill.cluster.ledger.database import AnyRow, Database, newest_first
from plymill.cluster.ledger.events.content import CollectedFigures, Content
from plymill.cluster.ledger.events.schema import events, outdated_events
from plymill.cluster.ledger.outdated import SCORING_PREFIX
from plymill.cluster.ledger.schema import batches, games, unpack
from plymill.cluster.ledger.states import RETRIABLE
from plymill.events.entries import digest_of
from plymill.events.report import Edit, Event, EventReport, EventStatus
from plymill.events.screening.report import Screening
from plymill.model.batch import game_id
from plymill.model.errors import NotFoundError

_SMALL_COLUMNS = [column for column in events.c if column.type.python_type is not bytes]
_HEADS = select(*_SMALL_COLUMNS, outdated_events.c.fault).outerjoin_from(events, outdated_events)


@dataclass(frozen=True, slots=True)
class EventState:
    """An event without its bulky parts."""

    event: Event
    revision: int
    #: Changes whenever the event is edited, one of its games ends, or a release scores otherwise.
    version: str
    report_version: str
    screening_version: str | None
    #: Whether games have ended, or gone, since the stored report was made.
    is_stale: bool
    #: Why no aggregator could bring it up to date.
    fault: str | None

    @property
    def needs_screening(self) -> bool:
        is_searched = bool(self.event.batches) and not self.event.pending_games
        return is_searched and self.screening_version != self.version

    @property
    def is_final(self) -> bool:
        return self.event.status == "done" and not self.needs_screening


def head(database: Database, owner: str, event_id: str) -> EventState:
    with database.reading() as connection:
        return head_in(connection, owner, event_id)


def head_in(connection: Connection, owner: str, event_id: str) -> EventState:
    return _heads(connection, [_find(connection, owner, event_id)])[0]


def page(
    database: Database, owner: str, before: int | None, limit: int
) -> tuple[list[Event], int | None]:
    """Return the newest events before the cursor *before*, and the next cursor if any are left."""
    with database.reading() as connection:
        rows, cursor = newest_first(
            connection, _HEADS.where(events.c.owner == owner), before, limit
        )
        return [each.event for each in _heads(connection, rows)], cursor


def report(database: Database, owner: str, event_id: str) -> EventReport:
    return unpack(EventReport, _read(database, owner, event_id, events.c.report))


def last_edit(database: Database, owner: str, event_id: str) -> Edit:
    return unpack(Edit, _read(database, owner, event_id, events.c.edit))


def screening(database: Database, owner: str, event_id: str) -> Screening | None:
    packed = _read(database, owner, event_id, events.c.screening)
    return unpack(Screening, packed) if packed else None


def load(
    database: Database, owner: str, event_id: str
) -> tuple[EventState, Content, CollectedFigures]:
    with database.reading() as connection:
        row = _find(connection, owner, event_id, events.c.content, events.c.gathered)
        found = _heads(connection, [row])[0]
    return found, unpack(Content, row.content), unpack(CollectedFigures, row.gathered)


def retriable_games(database: Database, event: Event) -> set[str]:
    """Return the ids of the games in the event's batches that failed or were cancelled."""
    ended = select(games.c.batch_id, games.c.number).where(
        games.c.batch_id.in_(event.batches), games.c.state.in_(RETRIABLE)
    )
    with database.reading() as connection:
        return {game_id(*row) for row in connection.execute(ended)}


def remove(database: Database, owner: str, event_id: str) -> None:
    """Erase the event, and the batches that hold its games."""
    with database.writing() as connection:
        row = _find(connection, owner, event_id)
        connection.execute(delete(events).where(events.c.id == event_id))
    remove_batches(database, owner, row.batch_ids.split())


def remove_batches(database: Database, owner: str, batch_ids: Sequence[str]) -> None:
    for batch_id in batch_ids:
        with suppress(NotFoundError):
            batch_ledger.remove(database, owner, batch_id)


def _read(database: Database, owner: str, event_id: str, column: Column[Any]) -> Any:
    with database.reading() as connection:
        return _find(connection, owner, event_id, column)[-1]


def _find(connection: Connection, owner: str, event_id: str, *bulky: Column[Any]) -> AnyRow:
    this = _HEADS.add_columns(*bulky).where(events.c.id == event_id, events.c.owner == owner)
    # PostgreSQL refuses a NUL even in a comparison.
    row = connection.execute(this).one_or_none() if event_id.isalnum() else None
    if row is None:
        raise NotFoundError("There is no such event.")
    return row


def _heads(connection: Connection, rows: Sequence[AnyRow]) -> list[EventState]:
    wanted = [batch_id for row in rows for batch_id in row.batch_ids.split()]
    found = connection.execute(
        select(batches).where(batches.c.id.in_(wanted), ~batches.c.is_deleted)
    )
    live = {batch.id: batch for batch in found}
    state = cluster.state(connection)
    return [
        _head(row, [live[each] for each in row.batch_ids.split() if each in live], state)
        for row in rows
    ]


def _head(row: AnyRow, own: Sequence[AnyRow], state: cluster.ClusterState) -> EventState:
    progress = [(batch.id, batch.finishes, batch.pending) for batch in own]
    version = SCORING_PREFIX + digest_of(row.revision, progress)
    pending = sum(batch.pending for batch in own)
    is_stale = bool(row.batch_ids) and version != row.report_version
    status: EventStatus = "searching" if pending else "updating" if is_stale else "done"
    stalled = state.stall if pending else None
    if status == "updating":
        stalled = row.fault or (None if state.has_aggregator else cluster.NO_AGGREGATOR)
    event = Event(
        **{
            name: getattr(row, name)
            for name in ("id", "name", "players", "games", "rounds", "errors")
        },
        status=status,
        created_at=datetime.fromtimestamp(row.created_at, UTC),
        changed_at=datetime.fromtimestamp(row.changed_at, UTC),
        batches=tuple(batch.id for batch in own),
        pending_games=pending,
        stalled=stalled,
        positions=sum(batch.positions for batch in own),
        pending_positions=sum(batch.positions_pending for batch in own),
    )
    return EventState(
        event, row.revision, version, row.report_version, row.screening_version, is_stale, row.fault
    )
