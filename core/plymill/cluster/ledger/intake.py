"""Taking games in: a batch is accepted once it is committed here.

An upload goes one way. The API hands it to `submit_upload`, which stores its first chunk of games
and, if it has more, the upload itself. An aggregator's reader then calls `add_chunk` for the rest.
"""

import logging
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, Table, insert, select

from plymill.cluster.ledger import batches as batch_rows
from plymill.cluster.ledger import cluster, states, uploads, usage
from plymill.cluster.ledger.database import AnyRow, Database, lock
from plymill.cluster.ledger.schema import batches, opening_sets
from plymill.cluster.ledger.shares import Quota, require_room
from plymill.cluster.ledger.states import NewGame
from plymill.model.batch import Kind, Priority, Queue
from plymill.model.choices import DEFAULT_MODEL
from plymill.model.errors import ConflictError, InputError, UnavailableError
from plymill.model.game import Game
from plymill.model.openings import checked_name
from plymill.planning.presets import position_cost, preset_named
from plymill.reading.limits import Limits
from plymill.reading.read import Source, read_sources, refuse_oversized

# A chunk is what one commit stores. It is small, so that no other writer waits long.
CHUNK_GAMES = 300
MAX_CHUNK_BYTES = 4 << 20
# What is read in the request: enough to refuse a wrong file, and to start the engines at once.
FIRST_CHUNK_SECONDS = 0.5

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Idempotency:
    """An idempotency key, and what tells its request from any other."""

    key: str | None = None
    digest: str | None = None

    def columns(self) -> dict[str, str | None]:
        return {"idempotency_key": self.key, "request_digest": self.digest}

    def earlier_id(self, connection: Connection, table: Table, owner: str) -> str | None:
        """Return the id of the row that an earlier sending of this very request made."""
        if self.key is None:
            return None
        # A second sending waits here until the first has been committed.
        lock(connection, table.name, owner, self.key)
        earlier = connection.execute(
            select(table.c.id, table.c.request_digest).where(
                table.c.owner == owner, table.c.idempotency_key == self.key
            )
        ).one_or_none()
        if earlier and earlier.request_digest != self.digest:
            raise ConflictError("This Idempotency-Key has been used for another request.")
        return earlier.id if earlier else None


NO_KEY = Idempotency()


def new_id() -> str:
    return secrets.token_hex(10)


@dataclass(frozen=True, slots=True)
class Submission:
    """Who sends a batch, and what they ask for."""

    owner: str
    queue: Queue
    preset: str
    model: str = DEFAULT_MODEL
    name: str | None = None
    idempotency: Idempotency = NO_KEY
    webhook_url: str | None = None
    webhook_secret: str | None = None
    #: The name of one of the owner's sets of stored openings.
    openings: str | None = None
    kind: Kind = Kind.GAMES
    priority: Priority = Priority.NORMAL
    #: The event that owns it, and the stored openings that this event has kept to.
    event_id: str | None = None
    openings_digest: str | None = None
    rating_scale: str | None = None

    def earlier_id(self, connection: Connection) -> str | None:
        return self.idempotency.earlier_id(connection, batches, self.owner)


@dataclass(frozen=True, slots=True)
class Chunk:
    games: list[NewGame]
    is_last: bool


def take_chunk(source: Iterator[Game], seconds: float) -> Chunk:
    """Read from *source* for about *seconds*, and at least one game."""
    deadline = time.monotonic() + seconds
    taken: list[NewGame] = []
    size = 0
    for game in source:
        taken.append(NewGame.of(game))
        size += len(taken[-1].packed)
        if len(taken) == CHUNK_GAMES or size > MAX_CHUNK_BYTES or time.monotonic() > deadline:
            return Chunk(taken, is_last=False)
    return Chunk(taken, is_last=True)


def check_quota(database: Database, owner: str, quota: Quota) -> None:
    """Refuse an owner who is at the quota, before their upload is even received."""
    with database.reading() as connection:
        require_room(connection, owner, quota, new_games=1, is_read=True)
        usage.require_quota(connection, owner, new_games=1)


def submit_upload(
    database: Database,
    submission: Submission,
    quota: Quota,
    sources: Sequence[Source],
    limits: Limits,
) -> batch_rows.AcceptedBatch:
    """Accept an upload as a batch, with its first chunk of games. A reader adds the others."""
    with database.reading() as connection:
        batch_id = submission.earlier_id(connection)
    if batch_id is None:
        first = take_chunk(read_sources(sources, limits, upload=True), FIRST_CHUNK_SECONDS)
        if not first.is_last:
            refuse_oversized(sources, limits)
        batch_id = submit(database, submission, quota, first, sources)
        log.info("Accepted a batch", extra={"batch": batch_id})
    return batch_rows.accepted(database, submission.owner, batch_id)


def submit(
    database: Database,
    submission: Submission,
    quota: Quota,
    first: Chunk,
    sources: Sequence[Source] = (),
) -> str:
    """Store a batch and return its id. *sources* are kept where *first* is not all their games."""
    batch_id = new_id()
    try:
        if not first.is_last:
            uploads.store(database, batch_id, sources)
        with database.writing() as connection:
            if not (earlier := submission.earlier_id(connection)):
                return accept(connection, submission, quota, first, batch_id)
    except BaseException:
        _discard_upload(database, batch_id)
        raise
    _discard_upload(database, batch_id)
    return earlier


def accept(
    connection: Connection,
    submission: Submission,
    quota: Quota,
    first: Chunk,
    batch_id: str | None = None,
) -> str:
    """Add a batch within the caller's transaction, and return its id."""
    new_games = sum(game.status == "pending" for game in first.games)
    require_room(connection, submission.owner, quota, new_games, first.is_last)
    if submission.kind == Kind.GAMES:
        # The rest of an upload waits for the quota, and so may a part of its first chunk.
        first = first if first.is_last else _within_quota(connection, submission.owner, first)
        needed = new_games if first.is_last else min(1, new_games)
        usage.require_quota(connection, submission.owner, needed)
    batch = _new_batch(connection, batch_id or new_id(), submission)
    states.add(connection, batch, first.games, is_last=first.is_last)
    return str(batch.id)


def add_chunk(database: Database, batch_id: str, games_before: int, chunk: Chunk) -> bool:
    """Store the games that follow the first *games_before*, and say whether to read on."""
    with database.writing() as connection:
        batch = batch_rows.lock_batch(connection, batch_id)
        if batch is None or batch.is_read or batch.total != games_before:
            return False
        # Only an erasure has a cancelled batch read on, and its games are never searched.
        allowed = chunk if batch.is_cancelled else _within_quota(connection, batch.owner, chunk)
        states.add(connection, batch, allowed.games, is_last=allowed.is_last)
        if allowed != chunk:
            uploads.put_off(connection, batch_id, usage.seconds_until_tomorrow())
            return False
    if chunk.is_last:
        _discard_upload(database, batch_id)
    return not chunk.is_last


def _within_quota(connection: Connection, owner: str, chunk: Chunk) -> Chunk:
    """Return the first games of *chunk*, as far as *owner* may send them today."""
    left = usage.reserve_quota(connection, owner)
    places = [place for place, game in enumerate(chunk.games) if game.status == "pending"]
    if left is None or len(places) <= left:
        return chunk
    return Chunk(chunk.games[: places[left]], is_last=False)


def _discard_upload(database: Database, batch_id: str) -> None:
    # What cannot be removed now is swept up later.
    with suppress(UnavailableError):
        while uploads.discard_some(database, batch_id):
            pass


def _new_batch(connection: Connection, batch_id: str, submission: Submission) -> AnyRow:
    # From here on the batch has this set, whatever becomes of the name.
    name = submission.openings
    digest = (
        digest_of_set(connection, submission.owner, name) if name else submission.openings_digest
    )
    columns = asdict(submission) | submission.idempotency.columns() | {"openings": digest}
    del columns["idempotency"], columns["openings_digest"]
    columns["priority"] = submission.priority.rank
    columns["engine"] = str(cluster.pin(connection) or "")
    columns["position_cost"] = position_cost(preset_named(submission.preset))
    return connection.execute(
        insert(batches)
        .values(id=batch_id, created_at=time.time(), **columns)
        .values(is_read=False, is_cancelled=False, is_deleted=False)
        .returning(batches)
    ).one()


def digest_of_set(connection: Connection, owner: str, name: str) -> str:
    named = select(opening_sets).filter_by(owner=owner, name=checked_name(name))
    # Until the batch is committed, only the name keeps these contents from being erased.
    row = connection.execute(named.with_for_update(read=True)).one_or_none()
    if row is None:
        raise InputError(
            f"You have no set of openings named {name} on this server. "
            "Make one with `plymill openings import`, `upload` or `build`, and `--server`."
        )
    if row.digest is None:
        raise InputError(f"The set of openings {name} is not built yet.")
    return str(row.digest)
