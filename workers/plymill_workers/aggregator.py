"""The aggregator role: one loop that claims games, plans them, sends their units and scores them.

A thread does the upkeep, and another delivers webhooks. Aggregators are equals, and none keeps
anything that cannot be made again. So any number may run, and any may be killed.
"""

import gc
import logging
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from plymill.cluster.broker import Broker
from plymill.cluster.ledger import aggregators, cluster
from plymill.cluster.ledger.database import Database
from plymill.cluster.messages import PROTOCOL
from plymill.model.batch import Queue
from plymill.model.errors import UnavailableError
from plymill.planning.unit import EngineId
from plymill.settings import Policy, Settings, load
from plymill_workers.admission import BATCHING_SECONDS, Admission
from plymill_workers.coordinator import Coordinator
from plymill_workers.dispatcher import Dispatcher
from plymill_workers.jobs import OUTAGE_PAUSE_SECONDS, Job, Jobs
from plymill_workers.metrics import Metrics, serve_metrics
from plymill_workers.upkeep import Upkeep
from plymill_workers.webhooks import WebhookSender

POSTS_PER_TURN = 500
WAIT_SECONDS = 0.25
# A turn costs much the same for one result as for fifty, so a busy loop lets them gather.
SHORTEST_TURN_SECONDS = 0.1
SHORTEST_URGENT_TURN_SECONDS = 0.01
# An engine's games are given back once no worker of it has been seen for this long.
PATIENCE_SECONDS = 20
# After an outage of the database, the others need a moment to renew their leases too.
GRACE_SECONDS = 3
COLLECT_AFTER_OBJECTS = 50_000

log = logging.getLogger(__name__)


def run_aggregator(
    settings: Settings, database: Database, host: str, port: int, stop: threading.Event
) -> None:
    """Work until *stop* is set, serving metrics and health at *host* and *port*."""
    policy, metrics = load(Policy), Metrics()
    aggregator = Aggregator(database, Broker(settings.required_redis_url()), metrics)
    upkeep = Upkeep(settings, policy, database)
    serve_metrics(host, port, metrics, lambda: aggregator.jobs.is_hung or upkeep.jobs.is_hung)
    helpers = [
        _start_thread(work, stop)
        for work in (upkeep.run, WebhookSender(database, policy.webhook_networks).run)
    ]
    # Planning makes many short-lived objects and no cycles, so collecting often is waste.
    gc.freeze()
    gc.set_threshold(COLLECT_AFTER_OBJECTS)
    aggregator.run(stop)
    for helper in helpers:
        if helper.done():
            helper.result()


def _start_thread(work: Callable[[threading.Event], None], stop: threading.Event) -> Future[None]:
    """Run *work* beside the loop. A fault in it ends the role, which would else seem healthy."""
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            work(stop)
        except Exception as error:
            outcome.set_exception(error)
            stop.set()

    threading.Thread(target=run, daemon=True).start()
    return outcome


class Aggregator:
    def __init__(self, database: Database, broker: Broker, metrics: Metrics) -> None:
        self._name = secrets.token_hex(6)
        self._database = database
        self._broker = broker
        self._metrics = metrics
        self._coordinator = Coordinator(self._name, database, metrics)
        self._dispatcher = Dispatcher(self._name, broker, self._coordinator.lanes)
        self._admission = Admission(self._coordinator, self._dispatcher)
        self._pin: EngineId | None = None
        self._incompatible_slots = 0
        self._seen_at: dict[EngineId, float] = {}
        self._leased_since = self._renewed_at = 0.0
        self._is_behind = self._is_queue_short = False
        self._counting = Job(self._count_workers, every_seconds=1)
        self._receiving = Job(self._receive)
        self._storing = Job(self._store_games, BATCHING_SECONDS)
        self._leasing = Job(self._renew_lease, every_seconds=1)
        self._sending = Job(self._top_up)
        self.jobs = Jobs(
            [
                self._counting,
                self._leasing,
                self._receiving,
                Job(self._claim),
                Job(self._advance),
                self._sending,
                self._storing,
                Job(self._review_leases, every_seconds=1),
                Job(self._coordinator.store_units, BATCHING_SECONDS),
                Job(self._update_metrics, every_seconds=2),
            ]
        )

    def run(self, stop: threading.Event) -> None:
        log.info("Started on %s", self._database.name)
        try:
            while not stop.is_set():
                started = time.monotonic()
                self.jobs.turn(stop)
                stop.wait(started + self._shortest_turn() - time.monotonic())
        finally:
            with suppress(UnavailableError):
                self._coordinator.store_games()
                self._coordinator.store_units()
                aggregators.resign(self._database, self._name)

    def _shortest_turn(self) -> float:
        if self.jobs.is_failing:
            return OUTAGE_PAUSE_SECONDS / 2
        if self._is_behind or self._coordinator.has_ready_games:
            return 0
        lanes = self._coordinator.lanes.items()
        has_live = any(lane.out for (_, queue), lane in lanes if queue == Queue.LIVE)
        is_urgent = has_live or self._is_queue_short or not self._coordinator.held
        return SHORTEST_URGENT_TURN_SECONDS if is_urgent else SHORTEST_TURN_SECONDS

    def _count_workers(self) -> None:
        self._broker.announce_aggregator()
        alive = self._broker.workers()
        workers = [each for each in alive if each.protocol == PROTOCOL]
        incompatible = sum(each.slots for each in alive if each.protocol != PROTOCOL)
        if incompatible and not self._incompatible_slots:
            cause = f"this aggregator has protocol {PROTOCOL}"
            log.warning("Sending no work to workers of another release", extra={"cause": cause})
        self._incompatible_slots = incompatible
        self._dispatcher.note_workers(workers)
        if not self._sending.outage:
            self._seen_at |= dict.fromkeys(self._dispatcher.slots, time.monotonic())
        if self._pin:
            self._broker.publish_pin(self._pin)
        elif workers:
            cluster.adopt_engine(self._database, workers[0].engine)

    def _slots(self) -> dict[str, int] | None:
        if self._counting.outage or self._sending.outage:
            return None
        return {str(engine): slots for engine, slots in self._dispatcher.slots.items()}

    def _renew_lease(self) -> None:
        now, coordinator = time.monotonic(), self._coordinator
        status = aggregators.Status(
            self._slots(),
            {str(engine): pace.cost_per_second() for engine, pace in coordinator.paces.items()},
            self._metrics.positions_per_second,
            self.jobs.is_disk_full,
            incompatible_slots=self._incompatible_slots,
        )
        served = [each for each, at in self._seen_at.items() if at > now - PATIENCE_SECONDS]
        coordinator.renew_lease(status, served)
        if time.monotonic() - self._renewed_at > GRACE_SECONDS:
            self._leased_since = time.monotonic()
        self._renewed_at = time.monotonic()
        if now - self._leased_since > GRACE_SECONDS and (
            n := aggregators.take_over(self._database)
        ):
            log.warning("Gave back %s games of an aggregator whose lease ran out", n)
        self._learn(cluster.read_state(self._database))

    def _learn(self, state: cluster.ClusterState) -> None:
        peers = [each for each in state.aggregators if each.slots and each.protocol == PROTOCOL]
        self._dispatcher.aggregators = max(1, len(peers))
        if state.engine and state.engine != self._pin:
            log.info("New work is for %s", state.engine)
            self._counting.due_at = 0
        self._pin = state.engine
        if self._pin and cluster.give_engine_to_early_batches(self._database, self._pin):
            self._admission.note_arrival()

    def _receive(self) -> None:
        is_busy = (
            self._coordinator.has_ready_games or self._is_queue_short or self._admission.is_due
        )
        received = self._broker.receive(self._name, POSTS_PER_TURN, 0 if is_busy else WAIT_SECONDS)
        for engine in self._coordinator.receive(received.messages):
            self._dispatcher.note_result(engine)
        self._is_behind = received.backlog > 0
        self._metrics.unstored_messages.set(received.backlog)
        if received.has_arrival:
            self._admission.note_arrival()

    def _claim(self) -> None:
        if self._slots() and not self._storing.outage:
            self._admission.claim(is_behind=self._is_behind or self._coordinator.is_behind)

    def _advance(self) -> None:
        self._coordinator.advance()
        if self._coordinator.is_anyone_waiting() and not self._storing.outage:
            self._storing.due_at = 0

    def _top_up(self) -> None:
        self._is_queue_short = False
        self._is_queue_short = self._dispatcher.top_up()

    def _store_games(self) -> None:
        self._admission.note_ended(self._coordinator.store_games())

    def _review_leases(self) -> None:
        # Heartbeats that are still in the inbox would renew some of them.
        if not (self._is_behind or self._receiving.outage):
            self._coordinator.counts["retries"] += self._dispatcher.review_leases()

    def _update_metrics(self) -> None:
        self._metrics.update(cluster.figures(self._database), self._slots() or {})
        self._metrics.held_games.set(self._coordinator.held)
