"""A second search of an event's games, where the screening's baseline needs another than its own.

Its batches are listed with the event's, which is `searching` until they end. They have no part in
the report. An edit leaves the event with only the batches of its own search.
"""

import sys
from collections.abc import Collection, Mapping
from dataclasses import replace

from sqlalchemy import update

from plymill.cluster.ledger import cluster, intake, results, usage
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.events import outdated, stored
from plymill.cluster.ledger.events.content import CollectedFigures, Content
from plymill.cluster.ledger.events.schema import events
from plymill.cluster.ledger.schema import pack
from plymill.cluster.ledger.shares import Quota
from plymill.cluster.ledger.states import NewGame
from plymill.events.report import EventReport
from plymill.events.screening.baseline import shipped_baseline
from plymill.events.screening.report import Screening
from plymill.events.screening.screen import engine_of, lacking_games, screen_event
from plymill.model.batch import Queue, batch_id_of, game_id
from plymill.model.record import Record
from plymill.model.replay import game_of_record
from plymill.model.text import counted

# The same games have passed the limit on pending games once already.
_NO_LIMIT = Quota(sys.maxsize, sys.maxsize)


class ScreeningSearch:
    """What has been searched for one event's screening, and what is still to be."""

    def __init__(
        self,
        database: Database,
        owner: str,
        head: stored.EventState,
        content: Content,
        gathered: CollectedFigures,
    ) -> None:
        self._database, self._owner, self._head, self._gathered = database, owner, head, gathered
        self._rules = content.setup.rules
        self._baseline = content.setup.baseline or shipped_baseline()
        self._preset, plan = self._baseline.conditions.search
        self._keys = [
            f"{self._preset} {plan} {each.version.entry.digest}" for each in content.games
        ]
        #: The id of each game's latest search for the screening, by the game's index.
        self._ids = {
            index: gathered.screened[key]
            for index, key in enumerate(self._keys)
            if key in gathered.screened
        }

    def screening(self, report: EventReport, own: Mapping[int, Record]) -> Screening | None:
        """Return the screening, or None having started the search that it lacks."""
        database, ids = self._database, self._ids
        states = stored.search_states(database, set(map(batch_id_of, ids.values())))
        if running := {batch_id_of(each) for each in ids.values() if states.get(each) == "pending"}:
            self._start({}, running)
            return None
        found = {
            index: results.of_game(database, self._owner, each).record
            for index, each in ids.items()
            if states.get(each) == "done"
        }
        records = {**own, **found}
        with database.reading() as connection:
            pin = cluster.pin(connection)
        lacking = lacking_games(report, records, self._rules, self._baseline, pin)
        # What was cancelled or has failed since the last edit waits for a retry.
        tried = {
            index for index, each in ids.items() if batch_id_of(each) in self._head.event.batches
        }
        lost = tried.intersection(lacking) - found.keys()
        # While releases are mixed, even the pinned engine's search may be under another plan.
        settled = lost | {index for index in tried & found.keys() if engine_of(found[index]) == pin}
        if due := {index: own[index] for index in lacking if index not in settled}:
            self._start(due)
            return None
        kept = {index: record for index, record in records.items() if index not in lost}
        made = screen_event(report, kept, self._rules, self._baseline)
        notes = (_on_lost([ids[index] for index in lost]),) if lost else ()
        return made.model_copy(update={"notes": (*notes, *made.notes)})

    def _start(self, records: Mapping[int, Record], running: Collection[str] = ()) -> None:
        """Queue as many of these games as today's quota allows, and list the *running* batches."""
        event, owner, batch_id = self._head.event, self._owner, intake.new_id()
        # With no quota left, one game is offered, so that its refusal says why.
        left = usage.read_games_left(self._database, owner)
        by_key = {self._keys[index]: record for index, record in records.items()}
        keys = list(by_key)[: None if left is None else max(1, left)]
        games = [NewGame.of(replace(game_of_record(by_key[key]), analysis=None)) for key in keys]
        new = {key: game_id(batch_id, number) for number, key in enumerate(keys)}
        listed = [*event.batches, *sorted(running), *map(batch_id_of, new.values())]
        values = {
            "batch_ids": " ".join(dict.fromkeys(listed)),
            "gathered": pack(replace(self._gathered, screened=self._gathered.screened | new)),
        }
        name = f"Screening of {event.name}"
        submission = intake.Submission(
            owner, Queue.BULK, self._preset, name=name, event_id=event.id
        )
        with self._database.writing() as connection:
            if stored.lock(connection, owner, event.id) == self._head.revision:
                if games:
                    chunk = intake.Chunk(games, True)
                    intake.accept(connection, submission, _NO_LIMIT, chunk, batch_id)
                connection.execute(update(events).filter_by(id=event.id).values(values))
                outdated.add(connection, events.c.id == event.id)


def _on_lost(games: Collection[str]) -> str:
    batches = " and ".join(sorted(set(map(batch_id_of, games))))
    return (
        f"The screening leaves out {counted(len(games), 'game')} whose search for it failed or "
        f"was cancelled. To include them, retry the batch {batches}."
    )
