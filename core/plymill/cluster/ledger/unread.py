"""Counting the games of a stored upload, far faster than they can be read."""

import logging
import time

from plymill.cluster.ledger import uploads
from plymill.cluster.ledger.database import Database
from plymill.model.errors import InputError
from plymill.reading.limits import Limits
from plymill.reading.read import skim

# Whoever cancels is waiting.
COUNT_SECONDS = 5.0

log = logging.getLogger(__name__)


def count_games(database: Database, batch_id: str, limits: Limits) -> int:
    """Return the fewest games that a batch's upload holds. For a usual file, that is all."""
    deadline, count = time.monotonic() + COUNT_SECONDS, 0
    files = uploads.stored_files(database, batch_id)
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
