"""The list of events whose report or screening an aggregator has yet to make.

An event is put on it in the transaction that outdates it, and stays until its search has ended
and both are up to date.
"""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from plymill.cluster.ledger.database import AnyRow, Database
from plymill.cluster.ledger.events.schema import events, outdated_events
from plymill.model.batch import Kind, Queue
from plymill.scoring.score import SCORING_VERSION

#: How the version of a report begins if this release's scoring made it.
SCORING_PREFIX = f"{SCORING_VERSION}:"


def add(connection: Connection, *conditions: ColumnElement[bool]) -> None:
    """List the events that meet *conditions*. One without batches is final as it is stored."""
    chosen = select(events.c.id).where(events.c.batch_ids != "", *conditions)
    connection.execute(delete(outdated_events).where(outdated_events.c.event_id.in_(chosen)))
    connection.execute(insert(outdated_events).from_select(["event_id"], chosen))


def add_event_of(connection: Connection, batch: AnyRow) -> None:
    """List the event that holds *batch*, if one does."""
    if batch.kind == Kind.GAMES and batch.queue == Queue.BULK:
        add(connection, events.c.owner == batch.owner, events.c.batch_ids.contains(batch.id))


def add_older(database: Database) -> None:
    """List the events that another release scored."""
    with database.writing() as connection:
        add(connection, ~events.c.report_version.startswith(SCORING_PREFIX))


def due(database: Database) -> Sequence[tuple[str, str]]:
    """Return the owner and id of each event to update, the last to be edited first."""
    listed = select(events.c.owner, events.c.id).join(outdated_events)
    with database.reading() as connection:
        rows = connection.execute(listed.order_by(events.c.changed_at.desc()))
        return [(owner, event_id) for owner, event_id in rows]


def remove(connection: Connection, event_id: str) -> None:
    connection.execute(delete(outdated_events).filter_by(event_id=event_id))


def note_fault(database: Database, event_id: str, fault: str) -> None:
    """Keep why an event could not be updated, for whoever waits for it. It stays listed."""
    with database.writing() as connection:
        connection.execute(update(outdated_events).filter_by(event_id=event_id).values(fault=fault))
