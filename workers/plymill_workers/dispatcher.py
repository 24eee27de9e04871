"""The dispatcher keeps a bounded window of units on Redis, and owns their leases.

Every aggregator has one, and only the one that holds the ledger's lease acts.
"""

import logging
import time
from collections import Counter, deque
from collections.abc import Sequence

import redis
from kombu.exceptions import KombuError

from plymill.cluster.broker import Broker
from plymill.cluster.ledger import cluster, dispatch, planning
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.dispatch import Task
from plymill.model.batch import Queue
from plymill.model.errors import UnavailableError
from plymill.planning.unit import EngineId
from plymill_workers.celery_app import SEARCH_TASK, make_app

log = logging.getLogger(__name__)

# The window holds this many units for each slot, or where units are short, this much work.
UNITS_PER_SLOT = 3
WINDOW_SECONDS = 0.5
MAX_EXTRA_WINDOW = 2_000
# Once live games have had the workers to themselves this long, bulk gets every fifth unit.
LIVE_STREAK_SECONDS = 10.0
LIVE_LULL_SECONDS = 1.0
LIVE_UNITS_PER_BULK = 4


class Dispatcher:
    def __init__(self, name: str, database: Database, broker: Broker, redis_url: str) -> None:
        self.is_leader = False
        self._name = name
        self._database = database
        self._broker = broker
        # Publishing fails at once: the ledger sends again, and the loop has other work to do.
        self._app = make_app(redis_url, max_retries=0)
        self._slots = 0
        self._is_pinned = False
        self._window = Window()
        self._streak = LiveStreak()

    def update_state(self, engine: EngineId | None, positions_per_second: float) -> None:
        """Count the slots, hold the lease if it is free, and keep the pin published."""
        try:
            workers = self._broker.workers()
            if engine is None and workers:
                engine = cluster.adopt_engine(self._database, workers[0].engine)
                log.info("Pinned the cluster to %s", engine)
            if engine:
                self._broker.publish_pin(engine)
        except UnavailableError:
            self._hold_lease(None, positions_per_second)
            raise
        self._is_pinned = engine is not None
        slots = sum(worker.slots for worker in workers if worker.engine == engine)
        if slots != self._slots:
            log.info("The cluster's slots went from %s to %s", self._slots, slots)
        self._slots = slots
        self._hold_lease(self._slots, positions_per_second)

    def admit(self) -> None:
        """Start enough games to fill the slots and the window, should each need only one unit."""
        if self.is_leader and self._is_pinned:
            games_each = self._window.size(self._slots) + self._slots
            planning.admit(self._database, self._name, games_each)

    def top_up(self) -> None:
        if not self.is_leader:
            return
        lengths = self._broker.queue_lengths()
        self._window.note_queued(sum(lengths.values()))
        window = self._window.size(self._slots)
        room = {queue: window - length for queue, length in lengths.items()}
        if tasks := dispatch.take(self._database, room):
            self._send(tasks)
            self._window.note_sent(len(tasks))
        live_sent = sum(task.queue == Queue.LIVE for task in tasks)
        for _ in range(self._streak.bulk_turns(lengths[Queue.LIVE], live_sent)):
            self._broker.promote_oldest_bulk()

    def review_leases(self) -> None:
        if not self.is_leader:
            return
        if lost := dispatch.review_leases(self._database, self._broker.queued_task_ids()):
            log.warning("Sending %s units again, whose leases ran out", lost)

    def resign(self) -> None:
        cluster.release_dispatch(self._database, self._name)

    def _hold_lease(self, slots: int | None, positions_per_second: float) -> None:
        was_leader, self.is_leader = self.is_leader, False
        self.is_leader = cluster.hold_dispatch(
            self._database, self._name, slots, positions_per_second
        )
        if self.is_leader != was_leader:
            log.info("Dispatching" if self.is_leader else "Another aggregator dispatches now")

    def _send(self, tasks: Sequence[Task]) -> None:
        """Put later passes at the front, or a game would wait out the window once for each."""
        later = [task for task in tasks if task.pass_number]
        self._publish([*(task for task in tasks if not task.pass_number), *later])
        for queue, count in Counter(task.queue for task in later).items():
            self._broker.move_newest_to_front(queue, count)

    def _publish(self, tasks: Sequence[Task]) -> None:
        try:
            with self._app.producer_or_acquire() as producer, producer.batch():
                for task in tasks:
                    message = self._app.amqp.as_task_v2(
                        str(task.task_id),
                        SEARCH_TASK,
                        (task.key, task.unit_json),
                        # Flower keeps this text for each task.
                        argsrepr=f"({task.queue.value!r},)",
                        kwargsrepr="{}",
                        ignore_result=True,
                    )
                    producer.publish(
                        message.body,
                        exchange="",
                        routing_key=task.queue.value,
                        serializer="json",
                        headers=message.headers,
                        **message.properties,
                    )
        except (KombuError, redis.RedisError, OSError) as error:
            # Some may have uploaded after all. A unit that is searched twice does no harm.
            dispatch.release(self._database, [task.task_id for task in tasks])
            raise UnavailableError(f"Redis took no units: {error}") from error


class Window:
    """How many units may wait on Redis. The window grows with the rate at which workers take them.

    It does not go by the rate of sending, as filling the window would then widen it without end.
    """

    def __init__(self) -> None:
        self._left_queued = 0
        self._recent_takes: deque[float] = deque(maxlen=MAX_EXTRA_WINDOW)

    def note_queued(self, units: int) -> None:
        self._recent_takes.extend([time.monotonic()] * (self._left_queued - units))
        self._left_queued = units

    def note_sent(self, units: int) -> None:
        self._left_queued += units

    def size(self, slots: int) -> int:
        while self._recent_takes and self._recent_takes[0] < time.monotonic() - WINDOW_SECONDS:
            self._recent_takes.popleft()
        return max(1, UNITS_PER_SLOT * slots, len(self._recent_takes))


class LiveStreak:
    """Gives bulk units a turn in a long flood of live games."""

    def __init__(self) -> None:
        self._began_at = self._was_busy_at = time.monotonic()
        self._sends = 0

    def bulk_turns(self, queued: int, sent: int) -> int:
        """Note the live units that were *queued* and *sent*, and return how many bulk is owed."""
        now = time.monotonic()
        if queued or sent:
            self._was_busy_at = now
        # A queue that runs dry for an instant lets next to nothing through, so that ends no streak.
        if now - self._was_busy_at > LIVE_LULL_SECONDS:
            self._began_at = now
        elif now - self._began_at > LIVE_STREAK_SECONDS:
            self._sends += sent
        turns, self._sends = divmod(self._sends, LIVE_UNITS_PER_BULK)
        return turns
