"""Takes tasks from Redis a little before the slots need them, in a thread of its own."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from plymill.cluster.broker import Broker
from plymill.cluster.messages import Presence, Task
from plymill.model.batch import Queue
from plymill.model.errors import UnavailableError

# A worker that holds tasks asks this often, for as many as it has used and for live ones.
FETCH_SECONDS = 0.1
# Tasks are held back only where waiting for each would cost the slots more than this share.
TOLERATED_IDLE_SHARE = 0.01
# The pace of the slots is that of the last so many seconds.
PACE_SECONDS = 2.0
# A task that no slot has started by then goes back, for another worker.
HOLD_SECONDS = 5.0
BLOCK_SECONDS = 1.0
OUTAGE_PAUSE_SECONDS = 0.5

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Taken:
    task: Task
    queue: Queue
    at: float


def reserve(slots: int, units_per_second: float, round_trip: float) -> int:
    """Return how many tasks to hold beyond those that run.

    >>> reserve(2, 3, 0.001), reserve(2, 3, 0.05), reserve(32, 45, 0.001), reserve(32, 45, 0.05)
    (0, 2, 9, 12)
    """
    is_far = units_per_second * round_trip > TOLERATED_IDLE_SHARE * slots
    spares_calls = units_per_second * FETCH_SECONDS >= 2
    if not (is_far or spares_calls):
        return 0
    # Units end at random, so the number that end during one fetch has this mean and variance.
    used = units_per_second * (FETCH_SECONDS + round_trip)
    return min(slots, math.ceil(used + 2 * math.sqrt(used)))


class Prefetcher:
    """`run` is the thread's, and calls *on_taken*. The other methods never wait for Redis."""

    def __init__(self, broker: Broker, worker: Presence, on_taken: Callable[[], object]) -> None:
        #: Whether the queues had less than was last asked for.
        self.is_dry = True
        self._broker = broker
        self._engine = worker.engine
        self._slots = self._idle = worker.slots
        self._on_taken = on_taken
        self._held: dict[Queue, deque[Taken]] = {Queue.LIVE: deque(), Queue.BULK: deque()}
        self._ends: deque[float] = deque()
        self._round_trips = deque([0.0], maxlen=9)
        self._is_closed = False
        self._change = threading.Condition()

    def start_next(self) -> Taken | None:
        """Return a task for an idle slot, if there are both."""
        with self._change:
            tasks = self._held[Queue.LIVE] or self._held[Queue.BULK]
            if not tasks or not self._idle or self._is_closed:
                return None
            self._idle -= 1
            return tasks.popleft()

    def note_end(self) -> None:
        with self._change:
            self._idle += 1
            self._ends.append(time.monotonic())
            if self._is_low():
                self._change.notify()

    def held(self) -> list[Taken]:
        with self._change:
            return [task for tasks in self._held.values() for task in tasks]

    def give_up(self) -> list[Task]:
        """Remove and return the tasks that were held too long, or after `close`, all."""
        oldest = math.inf if self._is_closed else time.monotonic() - HOLD_SECONDS
        unwanted = []
        with self._change:
            for tasks in self._held.values():
                while tasks and tasks[0].at < oldest:
                    unwanted.append(tasks.popleft().task)
        return unwanted

    def close(self) -> None:
        """Start no more tasks. A call to Redis that is under way may still bring some."""
        with self._change:
            self._is_closed = True
            self._change.notify()

    def run(self) -> None:
        is_down = False
        while not self._is_closed:
            try:
                self._fetch()
            except UnavailableError as error:
                if not is_down:
                    log.warning("Waiting for Redis", extra={"cause": str(error)})
                is_down = True
                time.sleep(OUTAGE_PAUSE_SECONDS)
                continue
            if is_down:
                log.info("Redis is back")
            is_down = False
            self._rest()

    def _fetch(self) -> None:
        with self._change:
            # Where work is scarce, idle slots elsewhere come before this worker's reserve.
            wanted = self._idle + (0 if self.is_dry and self._spare() < 0 else self._reserve())
            # Live tasks need no room beside bulk ones: they go first.
            passing = max(wanted, min(1, len(self._held[Queue.BULK])))
            live, total = passing - len(self._held[Queue.LIVE]), wanted - self._count()
        if live <= 0:
            return
        asked_at = time.monotonic()
        taken = self._broker.take(self._engine, live, total)
        self._round_trips.append(time.monotonic() - asked_at)
        if total > 0:
            self.is_dry = len(taken) < total
        self._hold(taken)
        # Only a worker with an idle slot waits in line for the next task.
        if self.is_dry and self._spare() < 0 and not self._is_closed:
            self._hold(self._broker.wait_for_task(self._engine, BLOCK_SECONDS))

    def _rest(self) -> None:
        with self._change:
            if not (self._is_closed or self._is_low()):
                self._change.wait(FETCH_SECONDS)

    def _hold(self, tasks: list[tuple[Queue, Task]]) -> None:
        with self._change:
            for queue, task in tasks:
                self._held[queue].append(Taken(task, queue, time.monotonic()))
        if tasks:
            self._on_taken()

    def _is_low(self) -> bool:
        return self._spare() < (0 if self.is_dry else self._reserve() / 2)

    def _spare(self) -> int:
        """Return the held tasks less the idle slots."""
        with self._change:
            return self._count() - self._idle

    def _count(self) -> int:
        return sum(map(len, self._held.values()))

    def _reserve(self) -> int:
        while self._ends and self._ends[0] < time.monotonic() - PACE_SECONDS:
            self._ends.popleft()
        trips = sorted(self._round_trips)
        return reserve(self._slots, len(self._ends) / PACE_SECONDS, trips[len(trips) // 2])
