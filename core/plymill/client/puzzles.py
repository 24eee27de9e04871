"""Following a server's search for puzzles, page by page."""

import logging
import time
from collections.abc import Iterator, Mapping

from plymill.client.connection import HOLD_SECONDS, Connection, deadline_in
from plymill.model.errors import DeadlineError
from plymill.model.puzzle import Puzzle, PuzzleList

log = logging.getLogger(__name__)


def puzzles_at(
    server: Connection, path: str, options: Mapping[str, object], timeout: float | None
) -> Iterator[Puzzle]:
    """Yield the puzzles of the batch, game or member at *path*, each once."""
    query, deadline = dict(options), deadline_in(timeout)
    seen: set[str] = set()
    while True:
        query["wait"] = max(0, min(HOLD_SECONDS, deadline - time.monotonic()))
        found = server.fetch(PuzzleList, "GET", f"{path}/puzzles", params=query)
        if found.status == "pending":
            if time.monotonic() >= deadline:
                raise DeadlineError(f"The search goes on. {found.stalled or ''}".strip())
            continue
        for warning in found.warnings:
            log.warning("%s", warning.message)
        yield from (puzzle for puzzle in found.puzzles if puzzle.id not in seen)
        seen.update(puzzle.id for puzzle in found.puzzles)
        if found.next_cursor is None:
            return
        query["cursor"] = found.next_cursor
