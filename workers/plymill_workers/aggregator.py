"""The aggregator role: one loop that stores results, plans, scores and dispatches.

Its children read big uploads and update events, and a thread delivers webhooks. It keeps nothing
that the ledger lacks, so any number may run, and any may be killed.
"""

import gc
import logging
import math
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from prometheus_client import start_http_server

from plymill.cluster.broker import Broker, Received
from plymill.cluster.ledger import cluster, dispatch, openings, outdated, rescoring, retention
from plymill.cluster.ledger.database import Database
from plymill.cluster.listening import listening_errors
from plymill.cluster.messages import Arrival
from plymill.model.errors import UnavailableError
from plymill.settings import Policy, Settings, load
from plymill_workers.children import Child
from plymill_workers.dispatcher import Dispatcher
from plymill_workers.metrics import Metrics
from plymill_workers.passes import advance_ready_games
from plymill_workers.webhooks import WebhookSender

MESSAGES_PER_TURN = 500
WAIT_SECONDS = 0.5
# A turn costs much the same for one result as for fifty, so a busy loop lets them gather.
SHORTEST_TURN_SECONDS = 0.1
OUTAGE_PAUSE_SECONDS = 0.5
SECONDS_PER_DAY = 86_400
COLLECT_AFTER_OBJECTS = 50_000

log = logging.getLogger(__name__)


def run_aggregator(
    settings: Settings, database: Database, host: str, port: int, stop: threading.Event
) -> None:
    """Work until *stop* is set, serving metrics at *host* and *port*."""
    policy, metrics = load(Policy), Metrics()
    aggregator = Aggregator(settings, policy, database, metrics)
    with listening_errors(host, port, "--metrics-port"):
        server, _ = start_http_server(port, host, metrics.registry)
    log.info("Serving metrics on http://%s:%s/metrics", host, server.server_port)
    sender = WebhookSender(database, policy.webhook_networks)
    threading.Thread(target=sender.run, args=(stop,), daemon=True).start()
    # Planning makes many short-lived objects and no cycles, so collecting often is waste.
    gc.freeze()
    gc.set_threshold(COLLECT_AFTER_OBJECTS)
    aggregator.run(stop)


@dataclass(slots=True)
class _Job:
    do: Callable[[], None]
    every_seconds: float = 0.0
    due_at: float = 0.0
    is_failing: bool = False

    def is_due(self) -> bool:
        return time.monotonic() >= self.due_at


class Aggregator:
    def __init__(
        self, settings: Settings, policy: Policy, database: Database, metrics: Metrics
    ) -> None:
        redis_url = settings.required_redis_url()
        self._name = secrets.token_hex(8)
        self._policy = policy
        self._database = database
        self._metrics = metrics
        self._broker = Broker(redis_url)
        self._dispatcher = Dispatcher(self._name, database, self._broker, redis_url)
        self._reader = Child("reader", settings)
        self._event_updater = Child("event_updater", settings)
        self._has_ready_games = False
        self._has_caught_up = False
        self._admission = _Job(self._admit, every_seconds=1)
        self._sweeping = _Job(self._sweep, every_seconds=30)
        self._rescoring = _Job(self._rescore, every_seconds=0.5)
        self._rescored_down_to: int | None = None
        self._finding_older_events = _Job(self._find_older_events)
        self._jobs = [
            _Job(self._store_new_messages),
            _Job(self._store_abandoned_messages, every_seconds=2),
            _Job(self._update_state, every_seconds=1),
            _Job(self._review_leases, every_seconds=2),
            self._admission,
            _Job(self._advance_games),
            _Job(self._dispatcher.top_up),
            _Job(self._finish_builds, every_seconds=1),
            self._sweeping,
            self._rescoring,
            self._finding_older_events,
            _Job(self._start_event_updater, every_seconds=1),
        ]

    def run(self, stop: threading.Event) -> None:
        log.info("Started on %s", self._database.name)
        try:
            while not stop.is_set():
                started = time.monotonic()
                went_well = all([self._attempt(job) for job in self._jobs])  # noqa: C419
                if not went_well:
                    stop.wait(OUTAGE_PAUSE_SECONDS)
                elif self._has_caught_up and not self._has_ready_games:
                    stop.wait(started + SHORTEST_TURN_SECONDS - time.monotonic())
        finally:
            self._reader.stop()
            self._event_updater.stop()
            self._attempt(_Job(self._dispatcher.resign))

    def _attempt(self, job: _Job) -> bool:
        """Do *job* if it is due. An outage of one service leaves the other jobs to go on."""
        if not job.is_due():
            return True
        job.due_at = time.monotonic() + job.every_seconds
        was_healthy = not any(each.is_failing for each in self._jobs)
        try:
            job.do()
        except UnavailableError as error:
            job.is_failing = True
            if was_healthy:
                log.warning("Waiting out an outage", extra={"cause": str(error)})
            return False
        job.is_failing = False
        if not was_healthy and not any(each.is_failing for each in self._jobs):
            log.warning("The outage is over")
        return True

    def _store_new_messages(self) -> None:
        self._has_caught_up = False
        has_work = self._has_ready_games or self._admission.is_due()
        received = self._broker.receive(MESSAGES_PER_TURN, 0 if has_work else WAIT_SECONDS)
        self._store(received)
        self._has_caught_up = len(received.ids) < MESSAGES_PER_TURN

    def _store_abandoned_messages(self) -> None:
        self._store(self._broker.receive_abandoned(MESSAGES_PER_TURN))

    def _store(self, received: Received) -> None:
        stored = dispatch.store_messages(self._database, self._name, received.messages)
        self._broker.acknowledge(received.ids)
        self._has_ready_games |= stored.has_ready_games
        for result in stored.results:
            self._metrics.unit_seconds.observe(result.seconds)
        for failed_try in stored.failed_tries:
            event = "Game failed" if failed_try.is_final else "A unit will be tried again"
            details = {
                "batch": failed_try.batch_id,
                "game": failed_try.game_id,
                "cause": failed_try.cause,
            }
            log.warning(event, extra=details)
        if any(isinstance(message, Arrival) for message in received.messages):
            self._admission.due_at = 0

    def _update_state(self) -> None:
        backlog, state = cluster.backlog(self._database), cluster.read_state(self._database)
        self._metrics.update(state, backlog)
        if backlog.unread_uploads and self._dispatcher.is_leader:
            self._reader.ensure_running()
        self._dispatcher.update_state(state.engine, self._metrics.positions_per_second)
        self._metrics.unstored_messages.set(self._broker.backlog())

    def _review_leases(self) -> None:
        # Heartbeats that are still on the stream would renew some of them.
        if self._has_caught_up:
            self._dispatcher.review_leases()

    def _admit(self) -> None:
        # Looking also finds the games that a dead aggregator left ready.
        self._has_ready_games = True
        self._dispatcher.admit()

    def _advance_games(self) -> None:
        if not self._has_ready_games:
            return
        self._has_ready_games = False
        progress = advance_ready_games(self._database, self._name)
        self._has_ready_games = progress.may_have_more
        for queue, seconds in progress.latencies:
            self._metrics.game_seconds.labels(queue).observe(seconds)
            self._admission.due_at = 0

    def _finish_builds(self) -> None:
        if self._dispatcher.is_leader:
            openings.finish_build(self._database)

    def _rescore(self) -> None:
        if self._dispatcher.is_leader:
            self._rescored_down_to = rescoring.rescore_some(self._database, self._rescored_down_to)
            if self._rescored_down_to is None:
                self._rescoring.due_at = math.inf

    def _find_older_events(self) -> None:
        outdated.add_older(self._database)
        self._finding_older_events.due_at = math.inf

    def _start_event_updater(self) -> None:
        if self._dispatcher.is_leader and outdated.due(self._database):
            self._event_updater.ensure_running()

    def _sweep(self) -> None:
        days = self._policy.retention_days
        keep_seconds = days * SECONDS_PER_DAY if days else None
        if retention.sweep(self._database, keep_seconds, self._policy.max_cached_units):
            self._sweeping.due_at = 0
