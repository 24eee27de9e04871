"""Erasing a game or a member, in small steps that any process can go on with.

An upload that is stored may hold their games too, and cannot be edited. So it is read to its end,
and an erasure is pending until then.
"""

import hashlib
import secrets
import time
from collections.abc import Sequence

import chess
from sqlalchemy import Connection, and_, delete, exists, func, insert, select, update

from plymill.cluster.ledger import batches as batch_rows
from plymill.cluster.ledger import results, states, uploads
from plymill.cluster.ledger.counters import Change, change_batch
from plymill.cluster.ledger.database import AnyRow, Database
from plymill.cluster.ledger.lookup import has_member
from plymill.cluster.ledger.schema import (
    UnreadUpload,
    batches,
    erasures,
    game_facts,
    games,
    links,
    notifications,
    pack,
    summaries,
    unpack,
    upload_chunks,
)
from plymill.cluster.ledger.summaries import summary_as_read
from plymill.model.batch import batch_id_of, game_id
from plymill.model.errors import ConflictError, NotFoundError
from plymill.model.game import Game
from plymill.model.members import ANONYMOUS, Erasure, kept_for
from plymill.model.record import Record
from plymill.players.facts import SideFacts
from plymill.scoring.rating.scale import scale_of

# Each may have to be unpacked and packed again while it is locked.
STEP_GAMES = 50
# An aggregator does what is left after this long.
REQUEST_SECONDS = 5.0

_CHOSEN = select(summaries.c.game_id, summaries.c.batch_id).join_from(
    summaries, batches, summaries.c.batch_id == batches.c.id
)


def erase_game(database: Database, owner: str, public_id: str) -> Erasure:
    with database.writing() as connection:
        batch = batch_rows.find(connection, owner, batch_id_of(public_id))
        if batch.event_id:
            raise ConflictError(f"This game is in the event {batch.event_id}. Delete the event.")
        key = _under_way(connection, owner, None, batch.serial)
    try:
        game = results.find_game(database, owner, public_id, games.c.id)
    except NotFoundError:
        if key is None:
            raise
        return _work_on(database, key)
    with database.writing() as connection:
        key = _note(connection, owner, None, batch.serial, batch.serial)
    _erase(database, [(game.id, batch.id)], None)
    return _work_on(database, key)


def erase_member(database: Database, owner: str, member: str) -> Erasure:
    """Erase the member from all that has been sent so far."""
    with database.writing() as connection:
        newest = connection.scalar(select(func.max(batches.c.serial))) or 0
        key = _note(connection, owner, member, 0, newest)
        connection.execute(delete(links).filter_by(owner=owner, member=member))
    return _work_on(database, key)


def advance_all(database: Database) -> bool:
    """Take a step of each pending erasure, and say whether any has more to do at once."""
    with database.reading() as connection:
        pending = connection.execute(select(erasures)).all()
    return True in [_advance(database, each) for each in pending]


def _under_way(connection: Connection, owner: str, member: str | None, first: int) -> int | None:
    same = select(erasures.c.id).filter_by(owner=owner, member=member, first_batch=first)
    key: int | None = connection.scalar(same.limit(1).with_for_update())
    return key


def _note(connection: Connection, owner: str, member: str | None, first: int, last: int) -> int:
    """Return the erasure's key. One that is asked for again is the same, and reaches further."""
    if key := _under_way(connection, owner, member, first):
        connection.execute(update(erasures).filter_by(id=key).values(last_batch=last))
        return key
    new = insert(erasures).values(
        owner=owner, member=member, salt=secrets.token_hex(), first_batch=first, last_batch=last
    )
    return int(connection.execute(new.returning(erasures.c.id)).scalar_one())


def _work_on(database: Database, key: int) -> Erasure:
    deadline, has_more = time.monotonic() + REQUEST_SECONDS, True
    while True:
        with database.reading() as connection:
            erasure = connection.execute(select(erasures).filter_by(id=key)).one_or_none()
        if erasure is None or not has_more or time.monotonic() > deadline:
            return Erasure(status="pending" if erasure else "done")
        has_more = _advance(database, erasure)


def _advance(database: Database, erasure: AnyRow) -> bool:
    # Asked first, so that no game can be stored between the last look and the end.
    has_uploads = _hasten_uploads(database, erasure)
    if erasure.member is not None:
        theirs = _CHOSEN.where(has_member(erasure.owner, erasure.member))
        theirs = theirs.where(batches.c.serial <= erasure.last_batch).limit(STEP_GAMES)
        with database.reading() as connection:
            chosen = connection.execute(theirs).all()
        if chosen:
            _mark_copies(database, erasure, [key for key, _ in chosen])
            _erase(database, chosen, erasure)
            return True
    if not has_uploads:
        with database.writing() as connection:
            connection.execute(
                delete(erasures).filter_by(id=erasure.id, last_batch=erasure.last_batch)
            )
            if erasure.member is not None:
                made_since = delete(links).filter_by(owner=erasure.owner, member=erasure.member)
                connection.execute(made_since)
    return False


def _mark_copies(database: Database, erasure: AnyRow, keys: Sequence[int]) -> None:
    """Name the member in those copies of their games that were sent for the other side alone."""
    known = summaries.alias()
    with database.writing() as connection:
        for side in chess.COLOR_NAMES:
            member = f"{side}_member"
            same = (summaries.c[each] == known.c[each] for each in ("owner", "identity", side))
            copies = _CHOSEN.join(known, and_(*same)).where(
                known.c.game_id.in_(keys),
                known.c[member] == erasure.member,
                summaries.c[member].is_(None),
                summaries.c.plies == known.c.plies,
                batches.c.event_id.is_(None),
                batches.c.serial <= erasure.last_batch,
            )
            if found := connection.scalars(copies).all():
                marking = update(summaries).where(summaries.c.game_id.in_(found))
                connection.execute(marking.values({member: erasure.member}))


def _hasten_uploads(database: Database, erasure: AnyRow) -> bool:
    """Have the uploads that may hold their games read and erased. Say whether any are left."""
    stored = select(batches.c.id).where(
        batches.c.id.in_(select(upload_chunks.c.batch_id)),
        batches.c.owner == erasure.owner,
        batches.c.serial.between(erasure.first_batch, erasure.last_batch),
    )
    with database.reading() as connection:
        batch_ids = connection.scalars(stored).all()
    for batch_id in batch_ids:
        with database.writing() as connection:
            batch = batch_rows.lock_batch(connection, batch_id)
            if batch and batch.unread == UnreadUpload.KEPT and not batch.is_deleted:
                change_batch(connection, batch_id, Change(), **_without_upload(batch))
        while uploads.discard_some(database, batch_id):
            pass
    with database.reading() as connection:
        return connection.scalar(stored.limit(1)) is not None


def _without_upload(batch: AnyRow) -> dict[str, object]:
    """A cancelled batch reads on, and cancels what it reads. A refused one can read no further."""
    if batch.error:
        return {"unread": UnreadUpload.LOST}
    return {"is_read": False, "reader_until": 0} | dict.fromkeys(
        ("unread", "unread_games", "finished_at")
    )


def _erase(database: Database, chosen: Sequence[tuple[int, str]], erasure: AnyRow | None) -> None:
    """Erase these games whole, but for those that an *erasure*'s member shares with another."""
    batch_ids = sorted({batch_id for _, batch_id in chosen})
    with database.writing() as connection:
        for batch_id in batch_ids:
            batch_rows.lock_batch(connection, batch_id)
        rows = connection.execute(
            select(games, *summaries.c["identity", "white_member", "black_member"])
            .join(summaries)
            .where(games.c.id.in_([key for key, _ in chosen]))
            .order_by(games.c.id)
            .with_for_update(of=games)
        ).all()
        shared, whole = [], []
        for row in rows:
            members = {chess.WHITE: row.white_member, chess.BLACK: row.black_member}
            if erasure is None or set(members.values()) <= {None, erasure.member}:
                whole.append(row)
            elif erasure.member in members.values():
                _keep_for(connection, row, row.white_member != erasure.member, erasure.salt)
                shared.append(row)
        keys = [row.id for row in whole]
        for table in (summaries, game_facts, notifications):
            connection.execute(delete(table).where(table.c.game_id.in_(keys)))
        states.erase(connection, whole, changed=shared)
        emptied = _emptied(connection, batch_ids)
        for batch_id in emptied:
            batch_rows.discard(connection, batch_id)
    for row in (row for row in whole if row.batch_id not in emptied):
        while batch_rows.erase_puzzle_search(
            database, row.batch_id, game_id(row.batch_id, row.number)
        ):
            pass
    for batch_id in emptied:
        batch_rows.purge(database, batch_id)


def _emptied(connection: Connection, batch_ids: Sequence[str]) -> Sequence[str]:
    """Return the batches with no game left. Their names and keys may tell whose games they were."""
    return connection.scalars(
        select(batches.c.id)
        .where(batches.c.id.in_(batch_ids), batches.c.is_read)
        .where(batches.c.unread.is_distinct_from(UnreadUpload.KEPT))
        .where(~exists().where(summaries.c.batch_id == batches.c.id))
    ).all()


def _bare(record: Record, game: Game) -> Record:
    scale = record.rating_scale or game.rating_scale
    return record.model_copy(
        update={"tags": game.tags, "warnings": (), "metadata": None, "rating_scale": scale}
    )


def _keep_for(connection: Connection, row: AnyRow, color: chess.Color, salt: str) -> None:
    """Take *color*'s opponent out of a game. Its verdicts and *color*'s facts stay as they are."""
    new_id = hashlib.blake2b(f"{salt}{row.identity}".encode(), digest_size=8).hexdigest()
    whole = unpack(Game, row.game)
    game = kept_for(whole, color, new_id)
    # The tags that told the scale may be gone.
    scale = None if scale_of(game) == scale_of(whole) else scale_of(whole)
    game = game.on_scale(scale)
    record = row.record and pack(_bare(unpack(Record, row.record), game))
    connection.execute(update(games).filter_by(id=row.id).values(game=pack(game), record=record))
    summary = {name: value for name, value in summary_as_read(game).items() if name != "scoring"}
    connection.execute(update(summaries).filter_by(game_id=row.id).values(summary))
    own, theirs = (game_facts.c[chess.COLOR_NAMES[each]] for each in (color, not color))
    facts = connection.scalar(select(own).where(game_facts.c.game_id == row.id))
    unnamed = {"opponent": ANONYMOUS, "address": None, "digest": summary["identity"]}
    facts = facts and pack(unpack(SideFacts, facts).model_copy(update=unnamed))
    connection.execute(
        update(game_facts).filter_by(game_id=row.id).values({own: facts, theirs: None})
    )
