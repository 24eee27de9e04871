"""The dispatcher keeps a bounded window of units on Redis, and owns their leases.

Every aggregator has one, and only the one that holds the ledger's lease acts.
"""

import logging
from collections import Counter
from collections.abc import Sequence

import redis
from kombu.exceptions import KombuError

from plymill.cluster.broker import Broker
from plymill.cluster.ledger import cluster, dispatch, planning
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.dispatch import Parcel
from plymill.model.batch import Queue
from plymill.model.errors import UnavailableError
from plymill.planning.unit import EngineId
from plymill_workers.celery_app import SEARCH_TASK, make_app
from plymill_workers.pacing import LiveStreak, Window

log = logging.getLogger(__name__)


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

    def take_stock(self, engine: EngineId | None, positions_per_second: float) -> None:
        """Count the slots, hold the lease if it is to be had, and keep the pin published."""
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
        if parcels := dispatch.take(self._database, room):
            self._send(parcels)
            self._window.note_sent(len(parcels))
        live_sent = sum(parcel.queue == Queue.LIVE for parcel in parcels)
        for _ in range(self._streak.bulk_turns(lengths[Queue.LIVE], live_sent)):
            self._broker.promote_oldest_bulk()

    def review_leases(self) -> None:
        if not self.is_leader:
            return
        if lost := dispatch.review_leases(self._database, self._broker.queued_tickets()):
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

    def _send(self, parcels: Sequence[Parcel]) -> None:
        """Put later rounds at the front, or a game would wait out the window once for each."""
        later = [parcel for parcel in parcels if parcel.round]
        self._publish([*(parcel for parcel in parcels if not parcel.round), *later])
        for queue, count in Counter(parcel.queue for parcel in later).items():
            self._broker.move_newest_to_front(queue, count)

    def _publish(self, parcels: Sequence[Parcel]) -> None:
        try:
            with self._app.producer_or_acquire() as producer, producer.batch():
                for parcel in parcels:
                    message = self._app.amqp.as_task_v2(
                        str(parcel.ticket),
                        SEARCH_TASK,
                        (parcel.key, parcel.unit_json),
                        # Flower keeps this text for each task.
                        argsrepr=f"({parcel.queue.value!r},)",
                        kwargsrepr="{}",
                        ignore_result=True,
                    )
                    producer.publish(
                        message.body,
                        exchange="",
                        routing_key=parcel.queue.value,
                        serializer="json",
                        headers=message.headers,
                        **message.properties,
                    )
        except (KombuError, redis.RedisError, OSError) as error:
            # Some may have arrived after all. A unit that is searched twice does no harm.
            dispatch.give_back(self._database, [parcel.ticket for parcel in parcels])
            raise UnavailableError(f"Redis took no units: {error}") from error
