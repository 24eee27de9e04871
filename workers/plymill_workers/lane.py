"""One aggregator's units for one engine and queue: which go out next, and which must go again.

All of it is in memory, as a unit can always be searched again.
"""

import heapq
import statistics
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import count

from plymill.planning.planner import Assignment
from plymill.planning.unit import Effort, Unit
from plymill_workers.passes import HeldGame

# Several heartbeats long, so that one that is lost or late costs nothing.
LEASE_SECONDS = 15.0
# Aggregators read the clock a moment before they send, so a queue is not quite in order.
DISORDER_MILLISECONDS = 1_000
# A unit is a straggler once it has taken this many times the usual, and at least so long.
STRAGGLER_FACTOR = 4
STRAGGLER_SECONDS = 2.0
# More than one, since the slow worker may take a copy itself.
MAX_COPIES = 2
TIMES_KEPT = 32


@dataclass(eq=False, slots=True)
class OpenUnit:
    """A unit with no result yet. Games with an equal unit share its search."""

    key: str
    unit: Unit
    owner: str
    #: Its place among the unsent: its game's priority and key, and a serial number.
    rank: tuple[int, int, int]
    awaited_by: list[tuple[HeldGame, Assignment]]
    #: The numbers of its tasks that have not been reported as failed.
    tasks: list[int] = field(default_factory=list)
    tries: int = 0
    copies: int = 0
    #: That of its last task.
    sent_at: int = 0
    #: When it was last known to be queued, and when it was last known to be anywhere.
    queued_at: float = 0.0
    seen_at: float = 0.0

    @property
    def games(self) -> list[HeldGame]:
        return [game for game, _ in self.awaited_by if game.is_wanted]


class Lane:
    def __init__(self) -> None:
        self._open: dict[str, OpenUnit] = {}
        self._out: dict[str, OpenUnit] = {}
        self._by_task: dict[int, OpenUnit] = {}
        #: A heap for each owner, with the most urgent and oldest game's units first.
        self._unsent: dict[str, list[tuple[tuple[int, ...], OpenUnit]]] = defaultdict(list)
        self._order = count()
        self._out_by_owner: Counter[str] = Counter()
        self._search_seconds: dict[Effort, deque[float]] = defaultdict(
            lambda: deque(maxlen=TIMES_KEPT)
        )

    @property
    def unsent(self) -> int:
        return len(self._open) - len(self._out)

    @property
    def out(self) -> int:
        return len(self._out)

    @property
    def owners_with_unsent(self) -> Collection[str]:
        return self._unsent.keys()

    def add(self, key: str, game: HeldGame, assignment: Assignment) -> None:
        if key not in self._open:
            rank = game.claimed.batch.priority, game.claimed.key, next(self._order)
            self._open[key] = OpenUnit(key, assignment.unit, game.owner, rank, [])
            self._queue(self._open[key])
        unit = self._open[key]
        # A game that failed can leave units out. When it is retried, their tries start again.
        if unit.tries and not unit.games:
            unit.tries = 0
        unit.awaited_by.append((game, assignment))

    def take(self, room: int) -> Iterator[OpenUnit]:
        """Yield up to *room* units to send. Each place goes to the owner with the fewest out."""
        while room > 0 and self._unsent:
            owner = min(self._unsent, key=self._out_by_owner.__getitem__)
            # Taken out and put back, so that owners who tie take turns.
            heap = self._unsent.pop(owner)
            _, unit = heapq.heappop(heap)
            if heap:
                self._unsent[owner] = heap
            if self._open.get(unit.key) is not unit:
                continue
            if not unit.games:
                self.close(unit)
                continue
            self._out[unit.key] = unit
            self._out_by_owner[owner] += 1
            room -= 1
            yield unit

    def note_sent(self, unit: OpenUnit, number: int, sent_at: int, now: float) -> None:
        unit.tasks.append(number)
        unit.sent_at, unit.queued_at, unit.seen_at = sent_at, now, now
        self._by_task[number] = unit

    def take_back(self, unit: OpenUnit) -> None:
        """Have a unit that is out sent again."""
        if self._withdraw(unit):
            self._queue(unit)

    def finish(self, key: str, searches: int, seconds: float) -> OpenUnit | None:
        """Close the unit that has a result. One that comes twice or unasked finds none."""
        unit = self._open.get(key)
        if unit is None or len(unit.unit.searches) != searches:
            return None
        self._search_seconds[unit.unit.searches[0].effort].append(seconds / searches)
        self.close(unit)
        return unit

    def note_alive(self, key: str, now: float) -> None:
        if unit := self._out.get(key):
            unit.seen_at = now

    def fail(self, number: int) -> OpenUnit | None:
        """Return the unit of a task that failed, unless that is known already."""
        if unit := self._by_task.pop(number, None):
            # A hang can outlast its lease. It is a try all the same, but the unit may be out again.
            is_last = unit.tasks[-1] == number
            unit.tasks.remove(number)
            if is_last:
                self.take_back(unit)
        return unit

    def review_leases(self, oldest_queued: int | None, now: float) -> int:
        """Renew the units that are still queued, and take back those that are nowhere.

        *oldest_queued* is when the queue's oldest task was sent. Return how many were taken back.
        """
        lost = 0
        for unit in list(self._out.values()):
            if oldest_queued and unit.sent_at >= oldest_queued - DISORDER_MILLISECONDS:
                unit.queued_at = unit.seen_at = now
            elif unit.seen_at < now - LEASE_SECONDS:
                self.take_back(unit)
                lost += 1
        return lost

    def stragglers(self, now: float) -> Iterator[OpenUnit]:
        """Yield the units that are out for far longer than is usual, each to be sent once more."""
        usual = {effort: statistics.median(each) for effort, each in self._search_seconds.items()}
        for unit in self._out.values():
            searches = unit.unit.searches
            if unit.copies < MAX_COPIES and (seconds := usual.get(searches[0].effort)):
                patience = max(STRAGGLER_SECONDS, STRAGGLER_FACTOR * seconds * len(searches))
                if now - unit.queued_at > patience and unit.games:
                    unit.copies += 1
                    yield unit

    def _queue(self, unit: OpenUnit) -> None:
        heapq.heappush(self._unsent[unit.owner], (unit.rank, unit))

    def _withdraw(self, unit: OpenUnit) -> bool:
        if self._out.pop(unit.key, None) is None:
            return False
        self._out_by_owner[unit.owner] -= 1
        if not self._out_by_owner[unit.owner]:
            del self._out_by_owner[unit.owner]
        return True

    def close(self, unit: OpenUnit) -> None:
        self._withdraw(unit)
        del self._open[unit.key]
        for number in unit.tasks:
            del self._by_task[number]
