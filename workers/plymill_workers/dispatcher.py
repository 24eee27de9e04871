"""Keeping each engine's queues on Redis just full enough, together with the other aggregators.

Aggregators need not talk for that. Each sees how short a queue is, and sends its part of the gap.
"""

import logging
import math
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count

from plymill.cluster.broker import Broker, queue_name
from plymill.cluster.messages import Presence, Task, TaskId
from plymill.model.batch import Queue
from plymill.model.errors import UnavailableError
from plymill.planning.unit import UNIT_JSON, EngineId
from plymill_workers.lane import Lane, OpenUnit
from plymill_workers.rate import Rate

log = logging.getLogger(__name__)

# A queue holds this many units for each slot or, where units are short, this much work.
UNITS_PER_SLOT = 1.5
WINDOW_SECONDS = 0.5
# Once live games have had the workers to themselves this long, bulk gets every fifth unit.
LIVE_STREAK_SECONDS = 10.0
LIVE_LULL_SECONDS = 1.0
LIVE_UNITS_PER_BULK = 4

LaneId = tuple[EngineId, Queue]


class Dispatcher:
    def __init__(self, name: str, broker: Broker, lanes: dict[LaneId, Lane]) -> None:
        #: Of each engine that has a worker.
        self.slots: Counter[EngineId] = Counter()
        #: How many share the sending, with this one.
        self.aggregators = 1
        self._name = name
        self._broker = broker
        self._lanes = lanes
        self._workers: Counter[EngineId] = Counter()
        self._numbers = count(1)
        self._results: dict[EngineId, Rate] = defaultdict(lambda: Rate(WINDOW_SECONDS))
        self._streaks: dict[EngineId, LiveStreak] = defaultdict(LiveStreak)

    def note_workers(self, workers: Sequence[Presence]) -> None:
        slots: Counter[EngineId] = Counter()
        for worker in workers:
            slots[worker.engine] += worker.slots
        if slots.total() != self.slots.total():
            log.info("The cluster's slots went from %s to %s", self.slots.total(), slots.total())
        self.slots, self._workers = slots, Counter(worker.engine for worker in workers)

    def note_result(self, engine: EngineId) -> None:
        self._results[engine].add(1)

    def part(self, engine: EngineId) -> float:
        """Return this aggregator's part of the units that one of *engine*'s queues should hold."""
        by_slots = UNITS_PER_SLOT * self.slots[engine] / self.aggregators
        return max(by_slots, self._results[engine].total())

    def top_up(self) -> bool:
        """Send what there is room for. Say whether a queue had run dry, with units still here."""
        lane_ids = [key for key, lane in self._lanes.items() if lane.unsent and self.slots[key[0]]]
        if not lane_ids:
            return False
        lengths = self._broker.lengths([queue_name(*key) for key in lane_ids])
        is_short = False
        for (engine, queue), length in zip(lane_ids, lengths, strict=True):
            lane = self._lanes[engine, queue]
            units = list(lane.take(math.ceil(self.part(engine) - length / self.aggregators)))
            self._send((engine, queue), units)
            is_short |= not length and lane.unsent > 0
            if queue == Queue.LIVE and (turns := self._streaks[engine].bulk_turns(len(units))):
                self._broker.promote_oldest_bulk(engine, turns)
        return is_short

    def review_leases(self) -> int:
        """Take back the units that have been lost, copy the stragglers, and return the first."""
        lost = 0
        for (engine, queue), lane in self._lanes.items():
            if not lane.out:
                continue
            oldest = self._broker.oldest_queued(queue_name(engine, queue))
            lost += lane.review_leases(oldest.sent_at if oldest else None, time.monotonic())
            # A copy can only help where another worker has nothing better to do.
            if oldest is None and not lane.unsent and self._workers[engine] > 1:
                self._send((engine, queue), list(lane.stragglers(time.monotonic())))
        if lost:
            log.warning("Sending %s units again, whose leases ran out", lost)
        return lost

    def _send(self, lane_id: LaneId, units: Sequence[OpenUnit]) -> None:
        if not units:
            return
        lane = self._lanes[lane_id]
        try:
            sent_at, now, tasks = self._broker.clock(), time.monotonic(), []
            for each in units:
                task_id = TaskId(self._name, next(self._numbers), sent_at)
                lane.note_sent(each, task_id.number, sent_at, now)
                tasks.append(Task(task_id, each.key, UNIT_JSON.dump_json(each.unit).decode()))
            self._broker.send(queue_name(*lane_id), tasks)
        except UnavailableError:
            # Some may have arrived after all. A unit that is searched twice does no harm.
            for each in units:
                lane.take_back(each)
            raise


class LiveStreak:
    """Gives bulk units a turn in a long flood of live games."""

    def __init__(self) -> None:
        self._began_at = self._was_busy_at = time.monotonic()
        self._sends = 0

    def bulk_turns(self, sent: int) -> int:
        """Note that live units are waiting, and how many were *sent*. Return what bulk is owed."""
        now = time.monotonic()
        # A queue that runs dry for an instant lets next to nothing through, so that ends no streak.
        if now - self._was_busy_at > LIVE_LULL_SECONDS:
            self._began_at = now
        elif now - self._began_at > LIVE_STREAK_SECONDS:
            self._sends += sent
        self._was_busy_at = now
        turns, self._sends = divmod(self._sends, LIVE_UNITS_PER_BULK)
        return turns
