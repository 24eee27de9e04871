"""A second search of an event's games, where the screening's baseline needs another than its own.

Its batches are listed with the event's, which is `searching` until they end. They have no part in
the report.
"""

import sys
from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import update

from plymill.cluster.ledger import cluster, intake, results
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.events import outdated, stored
from plymill.cluster.ledger.events.content import CollectedFigures, Content
from plymill.cluster.ledger.events.schema import events
from plymill.cluster.ledger.schema import pack
from plymill.cluster.ledger.shares import Quota
from plymill.cluster.ledger.states import NewGame
from plymill.model.batch import Queue, game_id
from plymill.model.record import Record
from plymill.model.replay import game_of_record
from plymill.planning.presets import preset_named

# The same games have passed the limit on pending games once already.
_NO_LIMIT = Quota(sys.maxsize, sys.maxsize)


def searched_again(
    database: Database,
    owner: str,
    head: stored.EventState,
    content: Content,
    gathered: CollectedFigures,
    records: Mapping[int, Record],
    preset: str,
) -> dict[int, Record] | None:
    """Return what *preset* makes of the games of *records*, or None having started that search."""
    with database.reading() as connection:
        search = f"{cluster.pin(connection)} {preset} {preset_named(preset).version}"
    keys = {index: f"{search} {content.games[index].version.entry.digest}" for index in records}
    new = {key: records[index] for index, key in keys.items() if key not in gathered.screened}
    batch_id = intake.new_id()
    known = gathered.screened | {key: game_id(batch_id, number) for number, key in enumerate(new)}
    # An edit leaves the event with only the batches of its own search.
    unlisted = {known[key].partition("-")[0] for key in keys.values()} - {*head.event.batches}
    if not unlisted:
        return {
            index: results.of_game(database, owner, known[key]).record
            for index, key in keys.items()
        }
    event = head.event
    games = [NewGame.of(replace(game_of_record(each), analysis=None)) for each in new.values()]
    name = f"Screening of {event.name}"
    submission = intake.Submission(owner, Queue.BULK, preset, name=name, event_id=event.id)
    values = {
        "batch_ids": " ".join([*event.batches, *sorted(unlisted)]),
        "gathered": pack(replace(gathered, screened=known)),
    }
    with database.writing() as connection:
        if stored.lock(connection, owner, event.id) == head.revision:
            if games:
                intake.accept(
                    connection, submission, _NO_LIMIT, intake.Chunk(games, True), batch_id
                )
            connection.execute(update(events).filter_by(id=event.id).values(values))
            outdated.add(connection, events.c.id == event.id)
    return None
