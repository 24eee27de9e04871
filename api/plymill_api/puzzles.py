"""The puzzles of stored games as they stand, for routes and pages alike."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable

import chess
from fastapi.concurrency import run_in_threadpool

from plymill.cluster.ledger import batches, listing, lookup, profiles, puzzles, results
from plymill.model.batch import Queue
from plymill.model.game import Notice
from plymill.model.members import member_of
from plymill.model.notices import game_title, player
from plymill.model.puzzle import PuzzleList
from plymill.model.record import Record
from plymill.model.tags import SIDES
from plymill.players.names import may_be, require_known
from plymill.puzzles.candidates import Candidate, candidates_of, puzzles_from
from plymill.puzzles.solving import Solution
from plymill_api.service import Service

#: How many of a batch's games one request sets the engines on.
PAGE_GAMES = 20
# Each look replays the games.
POLL_SECONDS = 1.0


def puzzles_of(
    service: Service,
    owner: str,
    games: Iterable[tuple[Record, Collection[chess.Color]]],
    queue: Queue = Queue.BULK,
) -> PuzzleList:
    """Return the puzzles in the errors of each stored game's given sides. Asking queues them."""
    solved: list[tuple[Candidate, Solution]] = []
    warnings, is_pending, stalled = [], False, None
    for record, sides in games:
        is_pending |= record.status == "pending"
        if not (candidates := candidates_of(record, sides)):
            continue
        positions = [each.position() for each in candidates]
        search = puzzles.search(
            service.database, owner, str(record.id), positions, service.quota, queue
        )
        if search.is_new:
            service.wake_aggregator()
        stalled = stalled or search.stalled
        for candidate, result in zip(candidates, search.results, strict=True):
            if isinstance(result, Notice):
                where = f"{game_title(record.index, record.tags)}, ply {candidate.error.ply}"
                warnings.append(Notice(result.code, f"{where}: {result.message}"))
            elif result:
                solved.append((candidate, result))
            else:
                is_pending = True
    return PuzzleList(
        status="pending" if is_pending else "done",
        puzzles=tuple(puzzles_from(solved)),
        stalled=stalled,
        warnings=tuple(warnings),
    )


def game_puzzles(service: Service, owner: str, game_id: str, name: str | None) -> PuzzleList:
    record, colors = _with_sides(service, owner, game_id, name)
    if name:
        require_known(name, Counter(player(record.tags, side) for side in SIDES.values()))
    return puzzles_of(service, owner, [(record, colors)], Queue.LIVE)


def batch_puzzles(
    service: Service, owner: str, batch_id: str, name: str | None, cursor: int | None
) -> PuzzleList:
    """Return the puzzles of one page of the batch's games. The *cursor* counts earlier pages."""
    whose, number = (service.database, owner, batch_id), (cursor or 0) + 1
    batch = batches.get(*whose)
    if name and batch.status != "reading":
        require_known(name, profiles.names_in(*whose))
    page = listing.of_batch(*whose, listing.Choice(name or ""), number, PAGE_GAMES)
    listed = page.games if page.page == number else []
    found = puzzles_of(service, owner, (_with_sides(service, owner, g.id, name) for g in listed))
    has_more = number < page.pages
    is_pending = found.status == "pending" or (batch.status == "reading" and not has_more)
    return found.model_copy(
        update={
            "status": "pending" if is_pending else "done",
            "stalled": (found.stalled or batch.stalled) if is_pending else None,
            "next_cursor": number if has_more else None,
        }
    )


def member_puzzles(service: Service, owner: str, member: str, cursor: int | None) -> PuzzleList:
    """Return the puzzles of one page of the member's games, the newest first."""
    lookup.name_of(service.database, owner, member)
    page = lookup.page(service.database, owner, lookup.Filters(member), cursor, PAGE_GAMES)
    records = (results.of_game(service.database, owner, game.id).record for game in page.games)
    games = ((r, [color for color in SIDES if member_of(r.tags, color) == member]) for r in records)
    return puzzles_of(service, owner, games).model_copy(update={"next_cursor": page.next_cursor})


async def when_done(look: Callable[[], PuzzleList], seconds: float) -> PuzzleList:
    """Return the puzzles once they are all there, or as they stand after so many *seconds*."""
    deadline = time.monotonic() + seconds
    while (found := await run_in_threadpool(look)).status == "pending":
        if (left := deadline - time.monotonic()) <= 0:
            break
        await asyncio.sleep(min(POLL_SECONDS, left))
    return found


def _with_sides(
    service: Service, owner: str, game_id: str, name: str | None
) -> tuple[Record, list[chess.Color]]:
    record = results.of_game(service.database, owner, game_id).record
    names = {color: player(record.tags, side) for color, side in SIDES.items()}
    return record, [color for color in names if not name or may_be(name, names[color])]
