"""The list of events whose report or screening an aggregator has yet to make.

An event is put on it in the transaction that outdates it, and stays until its search has ended
and all that is wanted of it is up to date. Any aggregator may claim it, by a lease.
"""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Connection, delete, exists, insert, select, update

from plymill.cluster.ledger.database import NOW, Database
from plymill.cluster.ledger.events.schema import events, outdated_events
from plymill.cluster.ledger.schema import batches
from plymill.scoring.score import SCORING_VERSION

#: How the version of a report begins if this release's scoring made it.
SCORING_PREFIX = f"{SCORING_VERSION}:"
LEASE_SECONDS = 15
INTERNAL_FAULT = "A fault in plymill"


def add(connection: Connection, *conditions: ColumnElement[bool]) -> None:
    """List the events that meet *conditions*. One without batches is final as it is stored."""
    chosen = select(events.c.id).where(events.c.batch_ids != "", *conditions)
    connection.execute(chosen.order_by(events.c.id).with_for_update()).all()
    listed = outdated_events.c.event_id
    # After a fault, an edit is worth a try at once.
    connection.execute(
        update(outdated_events)
        .where(listed.in_(chosen), outdated_events.c.fault.is_not(None))
        .values(fault=None, claimed_until=0)
    )
    unlisted = chosen.where(~exists().where(listed == events.c.id))
    connection.execute(insert(outdated_events).from_select(["event_id"], unlisted))


def add_event_of(database: Database, batch_id: str) -> None:
    """List the event that owns a batch, if one does."""
    with database.writing() as connection:
        add(connection, events.c.id.in_(select(batches.c.event_id).filter_by(id=batch_id)))


def add_older(database: Database) -> None:
    """List the events that another release scored."""
    with database.writing() as connection:
        add(connection, ~events.c.report_version.startswith(SCORING_PREFIX))


def want_screening(database: Database, event_id: str) -> None:
    with database.writing() as connection:
        add(connection, events.c.id == event_id)
        connection.execute(
            update(outdated_events).filter_by(event_id=event_id).values(wants_screening=True)
        )


def due(database: Database) -> Sequence[tuple[str, str]]:
    """Return the owner and id of each event that is free to update, the last edited first."""
    listed = select(events.c.owner, events.c.id).join(outdated_events)
    free = listed.where(outdated_events.c.claimed_until <= NOW)
    with database.reading() as connection:
        rows = connection.execute(free.order_by(events.c.changed_at.desc()))
        return [(owner, event_id) for owner, event_id in rows]


def claim(database: Database, event_id: str) -> bool:
    """Take an event for `LEASE_SECONDS`, unless another aggregator has it."""
    free = update(outdated_events).where(
        outdated_events.c.event_id == event_id, outdated_events.c.claimed_until <= NOW
    )
    with database.writing() as connection:
        return connection.execute(free.values(claimed_until=NOW + LEASE_SECONDS)).rowcount > 0


def hold(database: Database, event_ids: Collection[str], seconds: float) -> None:
    """Keep others from these events for so long from now: a lease renewed, or a pause."""
    for event_id in event_ids:
        with database.writing() as connection:
            this = update(outdated_events).filter_by(event_id=event_id)
            connection.execute(this.values(claimed_until=NOW + seconds))


def remove(connection: Connection, event_id: str) -> None:
    connection.execute(delete(outdated_events).filter_by(event_id=event_id))


def note_fault(database: Database, event_id: str, fault: str) -> None:
    """Keep why an event could not be updated, for whoever waits for it. It stays listed."""
    with database.writing() as connection:
        connection.execute(update(outdated_events).filter_by(event_id=event_id).values(fault=fault))
