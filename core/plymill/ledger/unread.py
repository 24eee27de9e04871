"""Counting the games of a stored upload, far faster than they can be read."""

import logging
import time
from collections.abc import Iterator

from plymill.errors import InputError
from plymill.games.game import Game
from plymill.games.limits import Limits
from plymill.games.read import _count_text, _from_sources, _read_text
from plymill.games.unpack import Content
from plymill.ledger import uploads
from plymill.ledger.database import Database

# Whoever cancels is waiting.
COUNT_SECONDS = 5.0
# Each game is refused at its second ply, and none for being one too many.
_SKIMMING = {"max_game_plies": 1, "max_upload_games": 1 << 30}

log = logging.getLogger(__name__)


def count_games(database: Database, batch_id: str, limits: Limits) -> int:
    """Return the fewest games that a batch's upload holds. For a usual file, that is all."""
    deadline, count = time.monotonic() + COUNT_SECONDS, 0
    files = uploads.stored_files(database, batch_id)
    try:
        for _ in _from_sources(files, limits.model_copy(update=_SKIMMING), _skim, upload=True):
            count += 1
            if time.monotonic() > deadline:
                break
    except InputError:
        pass
    except Exception:
        # Whatever stops the reader stops this too, and the batch must still end.
        log.exception("An upload could not be counted", extra={"batch": batch_id})
    return count


def _skim(content: Content, limits: Limits, file: str | None) -> Iterator[Game]:
    has_event_tags = b'\n[Event "' in content.head
    return (_count_text if has_event_tags else _read_text)(content, limits, file)
