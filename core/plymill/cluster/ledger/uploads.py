"""Uploads that are too big to read at once, kept in chunks until they are read to their end."""

import io
import logging
import time
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, BinaryIO

from sqlalchemy import (
    Connection,
    Select,
    delete,
    exists,
    func,
    insert,
    select,
    text,
    tuple_,
    update,
)

from plymill.cluster.ledger.database import NOW, Database, unlocked
from plymill.cluster.ledger.schema import (
    UNREAD,
    UnreadUpload,
    batches,
    games,
    unpack,
    upload_chunks,
)
from plymill.cluster.ledger.states import IS_KEPT
from plymill.model.errors import InputError
from plymill.model.game import Game
from plymill.reading.limits import Limits
from plymill.reading.read import Source, skim

# Part of the stored format: readers find an offset's chunk by it.
CHUNK_BYTES = 2 << 20
CHUNKS_PER_STEP = 8
READER_LEASE_SECONDS = 15.0
# Chunks that no batch wants after this long are from a process that died before it erased them.
ABANDONED_SECONDS = 3600

# The request that cancels a batch waits for the count.
COUNT_SECONDS = 5.0
log = logging.getLogger(__name__)


def store(database: Database, batch_id: str, sources: Sequence[Source]) -> None:
    for file_number, (name, open_file) in enumerate(sources):
        row = insert(upload_chunks).values(
            batch_id=batch_id, file_number=file_number, file_name=name
        )
        with open_file() as file:
            number = 0
            # An empty file has one empty chunk, so that it is still there to be refused by name.
            while (content := file.read(CHUNK_BYTES)) or not number:
                with database.writing() as connection:
                    connection.execute(
                        row.values(chunk_number=number, created_at=time.time(), content=content)
                    )
                number += 1


def stored_files(database: Database, batch_id: str) -> list[Source]:
    """Return the name of each file of an upload, and a way to open it."""
    with database.reading() as connection:
        files = connection.execute(
            select(
                upload_chunks.c.file_number,
                upload_chunks.c.file_name,
                func.sum(func.length(upload_chunks.c.content)),
            )
            .where(upload_chunks.c.batch_id == batch_id)
            .group_by(upload_chunks.c.file_number, upload_chunks.c.file_name)
            .order_by(upload_chunks.c.file_number)
        ).all()
    return [
        (name, partial(_open, database, batch_id, number, size)) for number, name, size in files
    ]


def _open(database: Database, batch_id: str, file_number: int, size: int) -> BinaryIO:
    return io.BufferedReader(_StoredFile(database, batch_id, file_number, size), CHUNK_BYTES)


class _StoredFile(io.RawIOBase):
    """Fetches chunks as they are read. It can seek, because a zip archive is read from its end."""

    def __init__(self, database: Database, batch_id: str, file_number: int, size: int) -> None:
        self._database = database
        self._chunks = select(upload_chunks.c.content).where(
            upload_chunks.c.batch_id == batch_id, upload_chunks.c.file_number == file_number
        )
        self._size = size
        self._offset = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self._offset, io.SEEK_END: self._size}[whence]
        self._offset = max(0, origin + offset)
        return self._offset

    def readinto(self, buffer: Any) -> int:
        if self._offset >= self._size:
            return 0
        number, start = divmod(self._offset, CHUNK_BYTES)
        with self._database.reading() as connection:
            chunk = connection.scalar(self._chunks.where(upload_chunks.c.chunk_number == number))
        # A deleted batch has lost its chunks, and nothing more of it will be stored.
        part = (chunk or b"")[start : start + len(buffer)]
        buffer[: len(part)] = part
        self._offset += len(part)
        return len(part)


def stored_game(database: Database, batch_id: str, number: int) -> Game | None:
    with database.reading() as connection:
        packed = connection.scalar(
            select(games.c.game).filter_by(batch_id=batch_id, number=number).where(IS_KEPT)
        )
    return unpack(Game, packed) if packed else None


def discard_some(database: Database, batch_id: str | None = None) -> bool:
    """Erase a part of an upload that no batch needs, or of any old one. Say if more is left."""
    # A batch whose commit seemed to fail may be there all the same, and then needs its upload.
    is_needed = exists().where(
        batches.c.id == upload_chunks.c.batch_id,
        ~batches.c.is_deleted,
        ~batches.c.is_read | (batches.c.unread == UnreadUpload.KEPT),
    )
    is_old = upload_chunks.c.created_at < time.time() - ABANDONED_SECONDS
    key = upload_chunks.primary_key.columns
    some = select(*key).where(upload_chunks.c.batch_id == batch_id if batch_id else is_old)
    with database.writing() as connection:
        keys = connection.execute(some.where(~is_needed).limit(CHUNKS_PER_STEP)).all()
        if keys:
            connection.execute(delete(upload_chunks).where(tuple_(*key).in_(keys)))
    return len(keys) == CHUNKS_PER_STEP


def put_off(connection: Connection, batch_id: str, seconds: float) -> None:
    """Have no reader take an upload for so many *seconds*."""
    connection.execute(update(batches).filter_by(id=batch_id).values(reader_until=NOW + seconds))


def _unclaimed() -> Select[str, int]:
    unread = select(batches.c.id, batches.c.total).where(text(UNREAD))
    return unread.where(batches.c.reader_until < NOW).limit(1)


def any_unclaimed(database: Database) -> bool:
    with database.reading() as connection:
        return connection.scalar(_unclaimed()) is not None


def claim(database: Database, reading: Collection[str]) -> tuple[str, int] | None:
    """Renew the leases on the batches *reading*, and take one more that nobody reads.

    Return its id, and how many of its games are stored. A reader takes one upload of each owner
    at a time, the oldest first.
    """
    lease = update(batches).values(reader_until=NOW + READER_LEASE_SECONDS)
    with database.writing() as connection:
        served = [
            connection.scalar(lease.filter_by(id=batch_id).returning(batches.c.owner)) or ""
            for batch_id in sorted(reading)
        ]
        free = _unclaimed().where(batches.c.owner.not_in(served)).order_by(batches.c.serial)
        row = connection.execute(unlocked(free)).one_or_none()
        if row is None:
            return None
        connection.execute(lease.filter_by(id=row.id))
        return row.id, row.total


def count_games(database: Database, batch_id: str, limits: Limits) -> int:
    """Return the fewest games that a batch's upload holds. For a usual file, that is all.

    Counting them is far faster than reading them.
    """
    deadline, count = time.monotonic() + COUNT_SECONDS, 0
    files = stored_files(database, batch_id)
    try:
        for _ in skim(files, limits):
            count += 1
            if time.monotonic() > deadline:
                break
    except InputError:
        pass
    except Exception:
        # Whatever stops the reader stops this too, and the batch must still end.
        log.exception("An upload could not be counted", extra={"batch": batch_id})
    return count
