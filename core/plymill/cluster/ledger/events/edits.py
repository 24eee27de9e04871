"""Making and changing events. Each edit stores its report, so standings wait for no engine."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, insert, update

from plymill.cluster.ledger import intake, outdated
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.events import stored
from plymill.cluster.ledger.events.content import CollectedFigures, Content, StoredGame, report_from
from plymill.cluster.ledger.events.schema import events
from plymill.cluster.ledger.intake import NO_KEY, Idempotency, new_id
from plymill.cluster.ledger.schema import pack
from plymill.cluster.ledger.shares import Quota
from plymill.cluster.ledger.states import NewGame
from plymill.events.choices import Replace
from plymill.events.difference import difference
from plymill.events.entries import Entry, refuse_too_many
from plymill.events.merging import merged
from plymill.events.overrides import in_force
from plymill.events.report import Edit, EventReport
from plymill.model.batch import Queue
from plymill.model.errors import ConflictError
from plymill.model.game import Game


@dataclass(frozen=True, slots=True)
class UploadedGame:
    """A game as read, in the two forms that are kept of it."""

    entry: Entry
    packed: NewGame | None

    @classmethod
    def of(cls, game: Game) -> "UploadedGame":
        entry = Entry.of(game)
        return cls(entry, NewGame.of(game) if entry.has_play else None)


def create(
    database: Database,
    owner: str,
    quota: Quota,
    content: Content,
    games: Sequence[UploadedGame],
    idempotency: Idempotency = NO_KEY,
) -> str:
    """Store an event of *games*, queue them, and return its id."""
    event_id, batch = new_id(), _NewBatch(content, {})
    content = replace(content, held_games=tuple(map(batch.hold, games)))
    report = report_from(content, CollectedFigures(), content.batch_ids)
    values = _values(content, report, Edit(queued_games=len(batch.games), changes=()))
    with database.writing() as connection:
        if earlier := idempotency.earlier_id(connection, events, owner):
            return earlier
        batch.queue(connection, owner, quota, report.name)
        connection.execute(
            insert(events).values(
                id=event_id,
                owner=owner,
                created_at=values["changed_at"],
                revision=0,
                gathered=pack(CollectedFigures()),
                **idempotency.columns(),
                **values,
            )
        )
        outdated.add(connection, events.c.id == event_id)
    return event_id


def add_games(
    database: Database,
    owner: str,
    event_id: str,
    quota: Quota,
    games: Sequence[UploadedGame],
    replaced: Replace,
) -> Edit:
    """Add *games* in place of those that they correct, and queue the ones that are new."""
    head, content, gathered = stored.load(database, owner, event_id)
    reusable: defaultdict[str, list[StoredGame]] = defaultdict(list)
    retriable = stored.retriable_games(database, head.event)
    for held in content.held_games:
        # A game that failed or was cancelled, or whose batch has gone, is searched again.
        if held.batch_id in head.event.batches and held.game_id not in retriable:
            reusable[held.entry.digest].append(held)
    batch = _NewBatch(content, reusable)
    held_games = merged(
        content.held_games, [*map(batch.hold, games)], replaced, lambda held: held.entry
    )
    refuse_too_many(len(held_games))
    # Unfilled rows are dropped, as they may name players as only the earlier games did.
    overrides = tuple(in_force(content.overrides))
    edited = replace(content, held_games=tuple(held_games), overrides=overrides)
    edit = _store(
        database,
        owner,
        head,
        edited,
        report_from(edited, gathered, (*head.event.batches, batch.id)),
        len(batch.games),
        lambda connection: batch.queue(connection, owner, quota, head.event.name),
    )
    stored.remove_batches(database, owner, sorted({*content.batch_ids} - {*edited.batch_ids}))
    return edit


def amend(
    database: Database, owner: str, event_id: str, change: Callable[[Content], Content]
) -> Edit:
    """Change an event's rules, overrides or baseline."""
    head, content, gathered = stored.load(database, owner, event_id)
    edited = change(content)
    return _store(database, owner, head, edited, report_from(edited, gathered, head.event.batches))


class _NewBatch:
    """The games of an upload that no batch of the event holds yet."""

    def __init__(self, content: Content, reusable: dict[str, list[StoredGame]]) -> None:
        self.id = new_id()
        self.games: list[NewGame] = []
        self._searching = content.searching
        self._reusable = reusable

    def hold(self, game: UploadedGame) -> StoredGame:
        if not (self._searching and game.packed):
            return StoredGame(game.entry)
        if known := self._reusable.get(game.entry.digest):
            return replace(known.pop(0), entry=game.entry)
        self.games.append(game.packed)
        return StoredGame(game.entry, self.id, len(self.games) - 1)

    def queue(self, connection: Connection, owner: str, quota: Quota, name: str) -> None:
        if (how := self._searching) and self.games:
            submission = intake.Submission(
                owner, Queue.BULK, how.preset, how.model, name, openings=how.openings
            )
            intake.accept(connection, submission, quota, intake.Chunk(self.games, True), self.id)


def _store(
    database: Database,
    owner: str,
    head: stored.EventState,
    content: Content,
    report: EventReport,
    queued: int = 0,
    queue: Callable[[Connection], None] = lambda _: None,
) -> Edit:
    before = stored.report(database, owner, head.event.id)
    edit = Edit(queued_games=queued, changes=tuple(difference(before, report)))
    values = _values(content, report, edit) | {"revision": head.revision + 1, "screening": None}
    unchanged = update(events).where(
        events.c.id == head.event.id, events.c.owner == owner, events.c.revision == head.revision
    )
    with database.writing() as connection:
        if not connection.execute(unchanged.values(values)).rowcount:
            raise ConflictError("The event was changed meanwhile. Send this again.")
        queue(connection)
        outdated.add(connection, events.c.id == head.event.id)
    return edit


def _values(content: Content, report: EventReport, edit: Edit) -> dict[str, Any]:
    return {
        "name": report.name,
        "changed_at": time.time(),
        "players": len(report.players),
        "games": len(report.games),
        "rounds": len(report.rounds),
        "errors": sum(fault.severity == "error" for fault in report.faults),
        "batch_ids": " ".join(content.batch_ids),
        "report_version": "",
        "edit": pack(edit),
        "report": pack(report),
        "content": pack(content),
    }
