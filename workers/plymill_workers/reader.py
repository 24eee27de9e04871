"""The aggregator's child that reads the rest of each big upload into the ledger."""

import logging
import os
import time
from contextlib import suppress

from plymill.cluster.broker import Broker
from plymill.cluster.ledger import batches, intake, uploads
from plymill.cluster.ledger.database import Database
from plymill.model.errors import InputError, UnavailableError
from plymill.model.game import Game
from plymill.reading.limits import Limits
from plymill.reading.read import read_sources
from plymill.settings import Settings, load
from plymill_workers.children import run_as_child

# Reading is a hundred times faster than searching, so beside engines it can take what is left.
NICENESS = 10
CHUNK_SECONDS = 1.0

log = logging.getLogger(__name__)


class Reading:
    """One upload, read on from where its stored games end."""

    def __init__(self, database: Database, limits: Limits, batch_id: str, stored: int) -> None:
        self._database = database
        self._limits = limits
        self._batch_id = batch_id
        self._stored = stored
        self._to_skip = stored
        self._games = read_sources(uploads.stored_files(database, batch_id), limits, upload=True)

    def read_on(self) -> bool:
        """Work for a moment, and say whether there is more to do."""
        try:
            return self._skip_some() or self._store_some()
        except UnavailableError:
            raise
        except OSError as error:
            # As with a full disk. The lease lapses, and the upload is taken up again.
            extra = {"batch": self._batch_id, "cause": error.strerror}
            log.warning("Stopped reading an upload for now", extra=extra)
            return False
        except InputError as error:
            cause = str(error)
        except Exception as error:
            # Left unread, this upload would stop every reader in turn.
            log.exception("An upload could not be read", extra={"batch": self._batch_id})
            cause = f"A fault in plymill ({type(error).__name__})."
        batches.refuse(self._database, self._batch_id, cause, self._limits)
        log.warning("Refused an upload", extra={"batch": self._batch_id})
        return False

    def _skip_some(self) -> bool:
        deadline = time.monotonic() + CHUNK_SECONDS
        while self._to_skip and time.monotonic() < deadline:
            skipped = next(self._games, None)
            self._to_skip -= 1
            if not self._to_skip:
                self._require_last_stored(skipped)
        return self._to_skip > 0

    def _require_last_stored(self, skipped: Game | None) -> None:
        """Another release may have split the upload otherwise, and games would be lost."""
        stored = uploads.stored_game(self._database, self._batch_id, self._stored - 1)
        if stored and (skipped is None or _moves(skipped) != _moves(stored)):
            raise InputError("This release reads the upload as other games. Send it again.")

    def _store_some(self) -> bool:
        chunk = intake.take_chunk(self._games, CHUNK_SECONDS)
        has_more = intake.add_chunk(self._database, self._batch_id, self._stored, chunk)
        self._stored += len(chunk.games)
        if chunk.is_last:
            log.info("Read an upload of %s games", self._stored, extra={"batch": self._batch_id})
        return has_more


def _moves(game: Game) -> list[str]:
    return [move.uci for move in game.moves]


def _read_uploads(settings: Settings, database: Database) -> None:
    """Read until no upload is left unclaimed, turning from one owner's to the next's."""
    broker, limits = Broker(settings.required_redis_url()), load(Limits)
    os.nice(NICENESS)
    readings: dict[str, Reading] = {}
    while (claimed := uploads.claim(database, readings)) or readings:
        if claimed:
            readings[claimed[0]] = Reading(database, limits, *claimed)
        readings = {batch_id: each for batch_id, each in readings.items() if each.read_on()}
        with suppress(UnavailableError):
            broker.note_arrival()


if __name__ == "__main__":
    run_as_child("reader", _read_uploads)
