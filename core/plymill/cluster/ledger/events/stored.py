"""Reading and removing events. Another owner's event is not found."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Column, Connection, delete, select, update

from plymill.cluster.ledger import batches as batch_ledger
from plymill.cluster.ledger import cluster
from plymill.cluster.ledger.database import AnyRow, Database, newest_first
from plymill.cluster.ledger.events import rows as event_rows
from plymill.cluster.ledger.events.content import CollectedFigures, Content, report_from
from plymill.cluster.ledger.events.outdated import SCORING_PREFIX
from plymill.cluster.ledger.events.schema import events, outdated_events
from plymill.cluster.ledger.schema import batches, games, pack, unpack
from plymill.cluster.ledger.states import RETRIABLE, status_of
from plymill.events.entries import digest_of
from plymill.events.history import Edit, History
from plymill.events.report import Event, EventReport, EventStatus
from plymill.events.rules import Rules
from plymill.events.screening.report import Screening
from plymill.model.batch import game_id
from plymill.model.errors import NotFoundError
from plymill.model.record import Status

EXPIRED_PER_SWEEP = 10

_SMALL_COLUMNS = [column for column in events.c if column.type.python_type is not bytes]
_HEADS = select(
    *_SMALL_COLUMNS, outdated_events.c.fault, outdated_events.c.wants_screening
).outerjoin_from(events, outdated_events)


@dataclass(frozen=True, slots=True)
class EventState:
    """An event without its bulky parts."""

    event: Event
    revision: int
    #: Changes whenever the event is edited, one of its games ends, or a release scores otherwise.
    version: str
    report_version: str
    screening_version: str | None
    #: What that is once it is up to date. Under another engine, a baseline may hold that did not.
    current_screening_version: str
    #: Whether games have ended, or gone, since the stored report was made.
    is_stale: bool
    #: Why no aggregator could bring it up to date.
    fault: str | None
    is_screening_asked_for: bool

    @property
    def is_screened(self) -> bool:
        return self.screening_version == self.current_screening_version

    @property
    def needs_screening(self) -> bool:
        is_searched = bool(self.event.batches) and not self.event.pending_games
        return is_searched and not self.is_screened

    @property
    def wants_screening(self) -> bool:
        """An event is screened only if someone asks, since that may take a search of its own."""
        return self.needs_screening and self.is_screening_asked_for

    @property
    def is_final(self) -> bool:
        return self.event.status == "done" and not self.wants_screening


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


def lock(connection: Connection, owner: str, event_id: str) -> int:
    """Lock the event until the transaction ends, and return its revision."""
    this = select(events.c.revision).filter_by(id=event_id, owner=owner).with_for_update()
    revision = connection.scalar(this) if event_id.isalnum() else None
    if revision is None:
        raise NotFoundError("There is no such event.")
    return int(revision)


def report(database: Database, owner: str, event_id: str) -> EventReport:
    if packed := _read(database, owner, event_id, events.c.report):
        return unpack(EventReport, packed)
    state, content, gathered = load(database, owner, event_id)
    made = report_from(content, gathered, state.event.batches)
    values = report_values(made)
    with database.writing() as connection:
        connection.execute(update(events).filter_by(id=event_id, report=b"").values(values))
    return made


def report_values(report: EventReport) -> dict[str, Any]:
    return {
        "name": report.name,
        "players": len(report.players),
        "games": len(report.games),
        "rounds": len(report.rounds),
        "errors": sum(fault.severity == "error" for fault in report.faults),
        "report": pack(report),
    }


def edit(database: Database, owner: str, event_id: str, revision: int | None = None) -> Edit:
    """Return an edit of the history, by default the latest."""
    with database.reading() as connection:
        latest = _find(connection, owner, event_id).revision
        return event_rows.edit_at(connection, event_id, latest if revision is None else revision)


def rules(database: Database, owner: str, event_id: str) -> Rules:
    with database.reading() as connection:
        latest = _find(connection, owner, event_id).revision
        return event_rows.setup_at(connection, event_id, latest).rules


def history(
    database: Database, owner: str, event_id: str, before: int | None, limit: int
) -> History:
    with database.reading() as connection:
        return event_rows.history(connection, _find(connection, owner, event_id).id, before, limit)


def screening(database: Database, owner: str, event_id: str) -> Screening | None:
    packed = _read(database, owner, event_id, events.c.screening)
    return unpack(Screening, packed) if packed else None


def load(
    database: Database, owner: str, event_id: str
) -> tuple[EventState, Content, CollectedFigures]:
    with database.reading() as connection:
        row = _find(connection, owner, event_id, events.c.gathered)
        found = _heads(connection, [row])[0]
    content = event_rows.content_at(database, event_id, found.revision)
    return found, content, unpack(CollectedFigures, row.gathered)


def live_batches(database: Database, batch_ids: Collection[str]) -> set[str]:
    live = select(batches.c.id).where(batches.c.id.in_(batch_ids), ~batches.c.is_deleted)
    with database.reading() as connection:
        return set(connection.scalars(live))


def search_states(database: Database, batch_ids: Collection[str]) -> dict[str, Status]:
    """Return the status of each game in these batches, by its id."""
    own = select(games.c.batch_id, games.c.number, games.c.state).where(
        games.c.batch_id.in_(live_batches(database, batch_ids))
    )
    with database.reading() as connection:
        rows = connection.execute(own)
        return {game_id(row.batch_id, row.number): status_of(row) for row in rows}


def failed_searches(database: Database, batch_ids: Collection[str]) -> set[str]:
    """Return the ids of the games in these batches that failed or were cancelled."""
    ended = select(games.c.batch_id, games.c.number).where(
        games.c.batch_id.in_(batch_ids), games.c.state.in_(RETRIABLE)
    )
    with database.reading() as connection:
        return {game_id(*row) for row in connection.execute(ended)}


def remove(database: Database, owner: str, event_id: str) -> None:
    """Erase the event, its history, and the batches that searched its games."""
    with database.writing() as connection:
        lock(connection, owner, event_id)
        batch_ids = _discard(connection, event_id)
    for batch_id in batch_ids:
        batch_ledger.purge(database, batch_id)


def expire(database: Database, oldest: float) -> bool:
    """Erase some events that have not changed since *oldest*, and say whether there were any."""
    expired = select(events.c.id).where(events.c.changed_at < oldest)
    with database.reading() as connection:
        found = connection.scalars(expired.limit(EXPIRED_PER_SWEEP)).all()
    for event_id in found:
        with database.writing() as connection:
            if connection.scalar(expired.where(events.c.id == event_id).with_for_update()):
                _discard(connection, event_id)
    return bool(found)


def _discard(connection: Connection, event_id: str) -> Sequence[str]:
    """Delete a locked event, and hide its batches, which retention erases. Return their ids."""
    own = select(batches.c.id).filter_by(event_id=event_id, is_deleted=False).order_by(batches.c.id)
    batch_ids = connection.scalars(own).all()
    for batch_id in batch_ids:
        batch_ledger.discard(connection, batch_id)
    connection.execute(delete(events).filter_by(id=event_id))
    return batch_ids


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
            for name in ("id", "name", "revision", "players", "games", "rounds", "errors")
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
        event,
        row.revision,
        version,
        row.report_version,
        row.screening_version,
        f"{version} {state.engine}",
        is_stale,
        row.fault,
        bool(row.wants_screening),
    )
