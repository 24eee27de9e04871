"""Taking games in: a batch is accepted once it is committed here."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import IO, Self

from sqlalchemy import Connection, func, insert, select

from plymill.cluster.ledger import openings, uploads
from plymill.cluster.ledger.database import AnyRow, Database
from plymill.cluster.ledger.identity import NO_KEY, Once, new_id
from plymill.cluster.ledger.packing import pack
from plymill.cluster.ledger.schema import GameState, batches, games
from plymill.cluster.ledger.summaries import Summary, add_summaries, summary_as_read
from plymill.cluster.ledger.tally import change_batch, count
from plymill.model.batch import Kind, Queue
from plymill.model.choices import DEFAULT_MODEL
from plymill.model.errors import LimitError, QuotaError, UnavailableError
from plymill.model.game import Game, position_count
from plymill.model.record import Status, status_as_read

# A helping is what one commit stores. It is small, so that no other writer waits long.
HELPING_GAMES = 300
HELPING_BYTES = 4 << 20


@dataclass(frozen=True, slots=True)
class Submission:
    """Who sends a batch, and what they ask for."""

    owner: str
    queue: Queue
    preset: str
    model: str = DEFAULT_MODEL
    name: str | None = None
    once: Once = NO_KEY
    webhook_url: str | None = None
    webhook_secret: str | None = None
    #: The name of one of the owner's sets of stored openings.
    openings: str | None = None
    kind: Kind = Kind.GAMES


@dataclass(frozen=True, slots=True)
class Quota:
    pending_games: int
    unread_uploads: int


@dataclass(frozen=True, slots=True)
class NewGame:
    status: Status
    positions: int
    packed: bytes
    summary: Summary | None = None

    @classmethod
    def of(cls, game: Game) -> Self:
        return cls(status_as_read(game), position_count(game), pack(game), summary_as_read(game))

    @classmethod
    def of_last_position(cls, game: Game) -> Self:
        return cls("pending", 1, pack(game))


@dataclass(frozen=True, slots=True)
class Helping:
    games: list[NewGame]
    is_last: bool


def take_helping(source: Iterator[Game], seconds: float) -> Helping:
    """Read from *source* for about *seconds*, and at least one game."""
    deadline = time.monotonic() + seconds
    taken: list[NewGame] = []
    size = 0
    for game in source:
        taken.append(NewGame.of(game))
        size += len(taken[-1].packed)
        if len(taken) == HELPING_GAMES or size > HELPING_BYTES or time.monotonic() > deadline:
            return Helping(taken, is_last=False)
    return Helping(taken, is_last=True)


def find_repeat(database: Database, submission: Submission) -> str | None:
    """Return the id of the batch that an earlier sending of this very *submission* made."""
    with database.reading() as connection:
        return submission.once.earlier_id(connection, batches, submission.owner)


def check_quota(database: Database, owner: str, quota: Quota) -> None:
    """Refuse early what `submit` is sure to refuse."""
    with database.reading() as connection:
        require_room(connection, owner, quota, new_games=1, is_read=True)


def submit(
    database: Database,
    submission: Submission,
    quota: Quota,
    first: Helping,
    files: Sequence[tuple[str, IO[bytes]]] = (),
) -> str:
    """Store a batch and return its id. *files* are kept where *first* is not all their games."""
    batch_id = new_id()
    try:
        if not first.is_last:
            uploads.store(database, batch_id, files)
        with database.writing() as connection:
            if not (earlier := submission.once.earlier_id(connection, batches, submission.owner)):
                return accept(connection, submission, quota, first, batch_id)
    except BaseException:
        _discard(database, batch_id)
        raise
    _discard(database, batch_id)
    return earlier


def accept(
    connection: Connection,
    submission: Submission,
    quota: Quota,
    first: Helping,
    batch_id: str | None = None,
) -> str:
    """Add a batch within the caller's transaction, and return its id."""
    new_games = sum(game.status == "pending" for game in first.games)
    require_room(connection, submission.owner, quota, new_games, first.is_last)
    batch = _new_batch(connection, batch_id or new_id(), submission)
    _add_games(connection, batch, first)
    return str(batch.id)


def add_helping(database: Database, batch_id: str, games_before: int, helping: Helping) -> bool:
    """Store the games that follow the first *games_before*, and say whether to read on."""
    with database.writing() as connection:
        batch = connection.execute(select(batches).where(batches.c.id == batch_id)).one_or_none()
        if batch is None or batch.is_read or batch.total != games_before:
            return False
        _add_games(connection, batch, helping)
        if helping.is_last:
            uploads.discard(connection, batch_id)
        return not helping.is_last


def _discard(database: Database, batch_id: str) -> None:
    # What cannot be removed now is swept up later.
    with suppress(UnavailableError), database.writing() as connection:
        # A commit can succeed although its answer is lost.
        if not connection.scalar(select(batches.c.id).where(batches.c.id == batch_id)):
            uploads.discard(connection, batch_id)


def require_room(
    connection: Connection, owner: str, quota: Quota, new_games: int, is_read: bool
) -> None:
    """Raise if *new_games*, or one more upload to read, would take *owner* past the quota."""
    pending, unread = connection.execute(
        select(
            func.coalesce(func.sum(batches.c.pending), 0), func.count().filter(~batches.c.is_read)
        ).where(batches.c.finished_at.is_(None), batches.c.owner == owner)
    ).one()
    limit = f"the limit of {quota.pending_games:,} pending games (PLYMILL_MAX_PENDING_GAMES)"
    if new_games > quota.pending_games:
        raise LimitError(f"The upload alone is past {limit}.")
    if pending + new_games > quota.pending_games:
        raise QuotaError(f"You have {pending:,} games pending, and these would pass {limit}.")
    if not is_read and unread >= quota.unread_uploads:
        raise QuotaError(
            f"You have {unread} uploads that are still being read, which is the limit "
            "(PLYMILL_MAX_UNREAD_UPLOADS)."
        )


def _new_batch(connection: Connection, batch_id: str, submission: Submission) -> AnyRow:
    # From here on the batch has this set, whatever becomes of the name.
    digest = submission.openings and openings.digest_of(
        connection, submission.owner, submission.openings
    )
    columns = asdict(submission) | submission.once.columns() | {"openings": digest}
    del columns["once"]
    return connection.execute(
        insert(batches)
        .values(id=batch_id, created_at=time.time(), **columns)
        .values(is_read=False, is_cancelled=False, is_deleted=False)
        .returning(batches)
    ).one()


def _add_games(connection: Connection, batch: AnyRow, helping: Helping) -> None:
    rows, finishes = [], 0
    for number, game in enumerate(helping.games, batch.total):
        is_pending = game.status == "pending"
        finishes += not is_pending
        rows.append(
            {
                "batch_id": batch.id,
                "number": number,
                "owner": batch.owner,
                "queue": batch.queue,
                "state": GameState.WAITING if is_pending else game.status,
                "positions": game.positions,
                "finish_order": None if is_pending else batch.finishes + finishes,
                "game": game.packed,
            }
        )
    if rows:
        connection.execute(insert(games), rows)
        add_summaries(connection, batch.id, batch.total, [game.summary for game in helping.games])
    statuses: Counter[str] = Counter(game.status for game in helping.games)
    positions = sum(game.positions for game in helping.games)
    changes = dict(total=len(rows), finishes=finishes, positions=positions, **statuses)
    change_batch(
        connection, batch.id, changes | {"positions_pending": positions}, is_read=helping.is_last
    )
    del statuses["pending"]
    if batch.kind == Kind.GAMES:
        count(connection, statuses)
