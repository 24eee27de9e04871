"""Making and changing events. Each edit stores its report, so standings wait for no engine.

An edit is worked out with no lock held. If another has come between, it is worked out again.
"""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, insert, update

from plymill.cluster.ledger import batches, intake
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.events import outdated, rows, stored
from plymill.cluster.ledger.events.content import (
    CollectedFigures,
    Content,
    Searching,
    Setup,
    StoredGame,
    report_from,
)
from plymill.cluster.ledger.events.reverting import reverted
from plymill.cluster.ledger.events.schema import events
from plymill.cluster.ledger.intake import NO_KEY, Idempotency, new_id
from plymill.cluster.ledger.schema import pack
from plymill.cluster.ledger.shares import Quota
from plymill.cluster.ledger.states import NewGame
from plymill.events.choices import Replace
from plymill.events.corrections import bound
from plymill.events.difference import difference
from plymill.events.history import Edit, HeldBack
from plymill.events.report import EventReport
from plymill.events.uploads import Upload, with_upload
from plymill.model.batch import Queue, game_id
from plymill.model.errors import ConflictError, NotFoundError
from plymill.model.text import counted
from plymill.reading.limits import Limits

# One process's edits of an event take turns, so that few are worked out in vain.
_TURNS = [threading.Lock() for _ in range(64)]


@dataclass(frozen=True, slots=True)
class _Draft:
    action: str
    content: Content
    held_back: Sequence[HeldBack] = ()
    undoes: int | None = None


def searching(
    database: Database, owner: str, preset: str, model: str, openings: str | None
) -> Searching:
    """Return how to search an event, with what the set named *openings* holds at this moment."""
    with database.reading() as connection:
        digest = intake.digest_of_set(connection, owner, openings) if openings else None
    return Searching(preset, model, digest)


def create(
    database: Database,
    owner: str,
    quota: Quota,
    setup: Setup,
    upload: Upload,
    idempotency: Idempotency = NO_KEY,
) -> str:
    """Store an event of the files in *upload*, queue its games, and return its id."""
    event_id, draft = new_id(), _with_files(Content(setup), upload, Replace.AUTO)
    batch = _NewBatch(draft.content)
    report = report_from(batch.content, CollectedFigures(), [batch.id])
    edit = Edit(
        revision=1,
        made_at=datetime.now(UTC),
        action=f"Make the event of {counted(len(report.games), 'game')}",
        queued_games=len(batch.games),
        held_back=tuple(draft.held_back),
    )
    values, new = _values(batch.content, report, edit), rows.new_rows(batch.content.games)
    values |= {"id": event_id, "owner": owner, "created_at": values["changed_at"]}
    values |= {"gathered": pack(CollectedFigures()), **idempotency.columns()}
    with database.writing() as connection:
        if earlier := idempotency.earlier_id(connection, events, owner):
            return earlier
        connection.execute(insert(events).values(values))
        rows.add_edit(connection, event_id, batch.content, new, edit)
        batch.queue(connection, owner, event_id, quota, report.name)
        outdated.add(connection, events.c.id == event_id)
    return event_id


@dataclass(frozen=True, slots=True)
class Editor:
    """The edits of one event. Each returns what it changed, or with *is_preview* what it would."""

    database: Database
    owner: str
    event_id: str
    quota: Quota
    is_preview: bool = False

    def add_files(self, upload: Upload, replaced: Replace = Replace.AUTO) -> Edit:
        """Add games in place of those that they correct, and queue the ones that are new."""
        sent = {each.entry.digest for file in upload.files for each in file}

        def change(old: Content) -> _Draft:
            # A game whose search failed or was cancelled is searched when it is sent again.
            old = self._unqueued(old, lambda each: each.version.entry.digest in sent)
            return _with_files(old, upload, replaced)

        return self._edit(change)

    def amend(self, action: str, change: Callable[[Content], Setup]) -> Edit:
        """Change the rules, the overrides or the baseline."""
        return self._edit(lambda old: _Draft(action, replace(old, setup=change(old))))

    def search(self, searching: Searching) -> Edit:
        """Search the event so from now on, and queue every game that is not searched so."""

        def change(old: Content) -> _Draft:
            games = old.games if old.setup.searching == searching else _unsearched(old)
            new = Content(replace(old.setup, searching=searching), games)
            return _Draft(f"Search with {searching.preset}", self._unqueued(new))

        return self._edit(change)

    def undo(self, revision: int | None = None) -> Edit:
        """Take back an edit, by default the latest in force. Later edits stay."""

        def change(now: Content) -> _Draft:
            edit = self._to_undo(revision)
            assert edit.revision is not None
            before, after = (
                rows.content_at(self.database, self.event_id, each)
                for each in (edit.revision - 1, edit.revision)
            )
            content = reverted(before, after, now)
            if content.setup.searching != now.setup.searching:
                content = self._unqueued(content)
            return _Draft(f"Undo edit {edit.revision}", content, undoes=edit.revision)

        return self._edit(change)

    def _to_undo(self, revision: int | None) -> Edit:
        with self.database.reading() as connection:
            revision = (
                rows.next_to_undo(connection, self.event_id) if revision is None else revision
            )
            if revision is None or revision == rows.first_revision(connection, self.event_id):
                raise ConflictError("There is no edit to undo. The event is as it was made.")
            edit = rows.edit_at(connection, self.event_id, revision)
        if edit.is_undone:
            raise ConflictError(f"Edit {revision} has been undone already.")
        return edit

    def _unqueued(
        self, content: Content, is_chosen: Callable[[StoredGame], bool] = lambda _: True
    ) -> Content:
        """Part the chosen games from searches that came to nothing, so that they are queued."""
        failed = stored.failed_searches(self.database, content.batch_ids)
        live = stored.live_batches(self.database, content.batch_ids)

        def unqueued(game: StoredGame) -> StoredGame:
            is_lost = game.game_id and (game.game_id in failed or game.batch_id not in live)
            # Without its moves, a game keeps the figures that it has.
            is_due = is_lost and game.version.load and is_chosen(game)
            return replace(game, game_id=None) if is_due else game

        return replace(content, games=tuple(map(unqueued, content.games)))

    def _edit(self, change: Callable[[Content], _Draft]) -> Edit:
        with _TURNS[hash(self.event_id) % len(_TURNS)]:
            # A try is in vain only if another edit succeeded, so some edit always gets on.
            while not (edit := self._try(change)):
                pass
        return edit

    def _try(self, change: Callable[[Content], _Draft]) -> Edit | None:
        head, old, gathered = stored.load(self.database, self.owner, self.event_id)
        draft = change(old)
        batch = _NewBatch(draft.content)
        content = batch.content
        edit = Edit(
            action=draft.action, queued_games=len(batch.games), held_back=tuple(draft.held_back)
        )
        if content == old and not draft.undoes:
            return edit
        live = [batch.id, *stored.live_batches(self.database, content.batch_ids)]
        report = report_from(content, gathered, live)
        before = stored.report(self.database, self.owner, self.event_id)
        edit = edit.model_copy(update={"changes": tuple(difference(before, report))})
        if self.is_preview:
            return edit
        edit = edit.model_copy(update={"revision": head.revision + 1, "made_at": datetime.now(UTC)})
        values, new = _values(content, report, edit), rows.new_rows(content.games)
        with self.database.writing() as connection:
            if stored.lock(connection, self.owner, self.event_id) != head.revision:
                return None
            connection.execute(update(events).filter_by(id=self.event_id).values(values))
            rows.add_edit(connection, self.event_id, content, new, edit, draft.undoes)
            batch.queue(connection, self.owner, self.event_id, self.quota, report.name)
            outdated.add(connection, events.c.id == self.event_id)
        if content.setup.searching != old.setup.searching:
            self._stop({*old.batch_ids} - {*content.batch_ids})
        return edit

    def _stop(self, batch_ids: set[str]) -> None:
        for batch_id in batch_ids:
            with suppress(NotFoundError):
                batches.cancel(self.database, self.owner, batch_id, Limits())


def _with_files(old: Content, upload: Upload, replaced: Replace) -> _Draft:
    known, inputs = {each.version: each for each in old.games}, old.inputs
    new, found = with_upload(inputs, list(known), old.setup.conflicts, upload, replaced)
    games = tuple(known.get(each) or StoredGame(each) for each in found.games)
    setup = replace(
        old.setup, trfs=tuple(new.trfs), listed=tuple(new.listed), conflicts=tuple(found.conflicts)
    )
    if (games, setup.trfs) != (old.games, old.setup.trfs):
        setup = replace(setup, overrides=bound(inputs))
    content = Content(setup, games)
    return _Draft(_in_words(old, content, found.held_back), content, found.held_back)


def _in_words(old: Content, new: Content, held_back: Sequence[HeldBack]) -> str:
    added = [each.version.entry.round for each in new.games if not each.key]
    removed = len(old.games) + len(added) - len(new.games)
    rounds = {*added} - {None}
    of_round = f" of round {rounds.pop()}" if len(rounds) == 1 else ""
    verb = "correct" if removed == len(added) else "add"
    parts = {
        f"{verb} {counted(len(added), 'game')}{of_round}": added,
        f"take out {counted(removed, 'game')}": removed not in (0, len(added)),
        "take the pairings from a TRF": new.setup.trfs != old.setup.trfs,
        "look the players up in a rating list": new.setup.listed != old.setup.listed,
        f"hold back {len(held_back):,}": held_back,
    }
    words = ", ".join(each for each in parts if parts[each]) or "confirm the games"
    return words[0].upper() + words[1:]


def _unsearched(content: Content) -> tuple[StoredGame, ...]:
    """Return the games with no search, unless an older release did not keep the moves of some."""
    lacking = sum(each.version.entry.has_play and not each.version.load for each in content.games)
    if lacking:
        raise ConflictError(
            f"The moves of {counted(lacking, 'game')} were not stored when they were sent. "
            "Send the event's files again, and then search it."
        )
    return tuple(replace(each, game_id=None) for each in content.games)


class _NewBatch:
    """The games of a searched event that no batch holds yet."""

    def __init__(self, content: Content) -> None:
        self.id = new_id()
        self.games: list[NewGame] = []
        self._searching = content.setup.searching
        #: With the ids that those games get.
        self.content = replace(content, games=tuple(map(self._hold, content.games)))

    def _hold(self, game: StoredGame) -> StoredGame:
        load = game.version.load
        if game.game_id or not (self._searching and load and game.version.entry.has_play):
            return game
        self.games.append(NewGame.of(load()))
        return replace(game, game_id=game_id(self.id, len(self.games) - 1))

    def queue(
        self, connection: Connection, owner: str, event_id: str, quota: Quota, name: str
    ) -> None:
        if (how := self._searching) and self.games:
            submission = intake.Submission(owner, Queue.BULK, how.preset, how.model, name)
            submission = replace(submission, event_id=event_id, openings_digest=how.openings)
            intake.accept(connection, submission, quota, intake.Chunk(self.games, True), self.id)


def _values(content: Content, report: EventReport, edit: Edit) -> dict[str, Any]:
    assert edit.made_at
    return {
        "revision": edit.revision,
        "changed_at": edit.made_at.timestamp(),
        "batch_ids": " ".join(content.batch_ids),
        "report_version": "",
        **stored.report_values(report),
    }
