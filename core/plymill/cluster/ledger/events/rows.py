"""The rows of an event's games and edits: writing a state, and reading any state back."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import count
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, func, insert, select, update

from plymill.cluster.ledger.database import AnyRow, Database
from plymill.cluster.ledger.events.content import Content, Listing, Setup, StoredGame
from plymill.cluster.ledger.events.schema import event_edits, event_games
from plymill.cluster.ledger.schema import pack, unpack
from plymill.events.entries import Entry
from plymill.events.history import Edit, EditSummary, History
from plymill.events.versions import Version
from plymill.model.errors import NotFoundError
from plymill.model.game import Game
from plymill.model.members import without_members

MAX_REVISION = (1 << 31) - 1
_ENTRY, _ENTRIES = TypeAdapter(Entry), TypeAdapter(list[Entry])
_SUMMARY = [event_edits.c[name] for name in ("revision", "made_at", "action", "is_undone")]


@dataclass(frozen=True, slots=True)
class Packed:
    """Gives a game that is kept deflated, as an Olympiad's would take much memory otherwise."""

    content: bytes

    def __call__(self) -> Game:
        return unpack(Game, self.content)


def uploaded(game: Game) -> Version:
    # An event keeps its history, from which no member could be erased.
    game = without_members(game)
    return Version(Entry.of(game), Packed(pack(game)))


def content_at(database: Database, event_id: str, revision: int) -> Content:
    """Return the event as an edit left it. A game's moves are read only if they are asked for."""
    with database.reading() as connection:
        setup = setup_at(connection, event_id, revision)
        listing = unpack(Listing, _edit(connection, event_id, revision, "listing").listing)
        rows = connection.execute(
            select(event_games.c.key, event_games.c.entry, event_games.c.game.is_not(None))
            .where(event_games.c.event_id == event_id)
            .where(event_games.c.key.in_(listing.keys))
        ).all()
    if len(rows) < len(listing.keys):
        raise NotFoundError("There is no such event.")
    entries = _ENTRIES.validate_json(f"[{','.join(row[1] for row in rows)}]")
    versions = {
        key: Version(entry, partial(_game, database, event_id, key) if has_game else None)
        for (key, _, has_game), entry in zip(rows, entries, strict=True)
    }
    games = zip(listing.keys, listing.game_ids, strict=True)
    return Content(setup, tuple(StoredGame(versions[k], k, id) for k, id in games))


def setup_at(connection: Connection, event_id: str, revision: int) -> Setup:
    holder = _edit(connection, event_id, revision, "setup_revision").setup_revision
    return unpack(Setup, _edit(connection, event_id, holder, "setup").setup)


def _game(database: Database, event_id: str, key: int) -> Game:
    with database.reading() as connection:
        packed = connection.scalar(select(event_games.c.game).filter_by(event_id=event_id, key=key))
    if packed is None:
        raise NotFoundError("There is no such event.")
    return unpack(Game, packed)


def new_rows(games: Sequence[StoredGame]) -> list[dict[str, Any]]:
    """Return the values of the games that have no row yet. This takes time, and needs no lock."""
    return [
        {"entry": _ENTRY.dump_json(each.version.entry).decode(), "game": _packed(each.version)}
        for each in games
        if each.key is None
    ]


def _packed(version: Version) -> bytes | None:
    if isinstance(version.load, Packed):
        return version.load.content
    return pack(version.load()) if version.load else None


def add_edit(
    connection: Connection,
    event_id: str,
    content: Content,
    rows: Sequence[dict[str, Any]],
    edit: Edit,
    undoes: int | None = None,
) -> None:
    """Store *content* as the state after *edit*, with the *rows* of its new games."""
    last = select(func.max(event_games.c.key)).where(event_games.c.event_id == event_id)
    first = (connection.scalar(last) or 0) + 1
    if rows:
        keyed = [row | {"event_id": event_id, "key": key} for key, row in enumerate(rows, first)]
        connection.execute(insert(event_games), keyed)
    fresh = count(first)
    keys = [each.key or next(fresh) for each in content.games]
    setup, searching = pack(content.setup), content.setup.searching
    held = connection.execute(
        select(event_edits.c.revision, event_edits.c.setup)
        .where(event_edits.c.event_id == event_id, event_edits.c.setup.is_not(None))
        .order_by(event_edits.c.revision.desc())
        .limit(1)
    ).one_or_none()
    is_held = held is not None and held.setup == setup
    connection.execute(
        insert(event_edits).values(
            event_id=event_id,
            revision=edit.revision,
            made_at=edit.made_at.timestamp() if edit.made_at else time.time(),
            action=edit.action,
            undoes=undoes,
            is_undone=False,
            openings=searching and searching.openings,
            setup_revision=held.revision if held and is_held else edit.revision,
            edit=pack(edit),
            listing=pack(Listing(keys, [each.game_id for each in content.games])),
            setup=None if is_held else setup,
        )
    )
    # To take back an undo puts the edit that it took back in force again.
    is_undone = True
    while undoes is not None:
        this = update(event_edits).filter_by(event_id=event_id, revision=undoes)
        undoes = connection.scalar(this.values(is_undone=is_undone).returning(event_edits.c.undoes))
        is_undone = not is_undone


def edit_at(connection: Connection, event_id: str, revision: int) -> Edit:
    row = _edit(connection, event_id, revision, "edit")
    return unpack(Edit, row.edit).model_copy(update=dict(_summary(row)))


def history(connection: Connection, event_id: str, before: int | None, limit: int) -> History:
    own = select(*_SUMMARY).filter_by(event_id=event_id).order_by(event_edits.c.revision.desc())
    own = own if before is None else own.where(event_edits.c.revision < min(before, MAX_REVISION))
    rows = connection.execute(own.limit(limit + 1)).all()
    return History(
        edits=tuple(map(_summary, rows[:limit])),
        undoes=next_to_undo(connection, event_id),
        next_cursor=rows[limit - 1].revision if len(rows) > limit else None,
    )


def first_revision(connection: Connection, event_id: str) -> int:
    first = select(func.min(event_edits.c.revision)).where(event_edits.c.event_id == event_id)
    return connection.scalar(first) or 0


def next_to_undo(connection: Connection, event_id: str) -> int | None:
    """Return the latest edit that is in force, and neither an undo nor the event's making."""
    latest: int | None = connection.scalar(
        select(func.max(event_edits.c.revision)).where(
            event_edits.c.event_id == event_id,
            event_edits.c.revision > first_revision(connection, event_id),
            event_edits.c.undoes.is_(None),
            ~event_edits.c.is_undone,
        )
    )
    return latest


def _summary(row: AnyRow) -> EditSummary:
    made_at = datetime.fromtimestamp(row.made_at, UTC)
    return EditSummary(
        revision=row.revision, made_at=made_at, action=row.action, is_undone=row.is_undone
    )


def _edit(connection: Connection, event_id: str, revision: int, column: str) -> AnyRow:
    this = select(*_SUMMARY, event_edits.c[column])
    row = connection.execute(this.filter_by(event_id=event_id, revision=revision)).one_or_none()
    if row is None:
        raise NotFoundError("This event has no such edit.")
    return row
