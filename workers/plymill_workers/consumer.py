"""The loop of a worker's parent, which hands tasks to Celery's pool and never waits for Redis.

Celery's own consumer makes five round trips in a row for each task. This one, given to Celery as
its `consumer_cls`, leaves Redis to other threads. It acknowledges nothing, as a lost task comes
back by its lease.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Any

import kombu
from celery import bootsteps
from celery.exceptions import WorkerLostError
from celery.worker import consumer, state
from celery.worker.request import Request

from plymill.cluster.broker import Broker
from plymill.cluster.messages import PROTOCOL, SEARCH_TASK, Failure, Presence, Result
from plymill.model.batch import Queue
from plymill.model.errors import SetupError, UnavailableError
from plymill_workers.monitoring import SEND_SECONDS, Monitor
from plymill_workers.prefetcher import Prefetcher, Taken
from plymill_workers.reporter import Reporter
from plymill_workers.searcher import Searcher

TICK_SECONDS = 0.25
ANNOUNCE_SECONDS = 2.0
HEARTBEAT_SECONDS = 3.0
# A quiet engine is asked for a sign of life every two seconds.
SILENT_SLOT_SECONDS = 6.0
# Longer than an engine may take to start, or to be found hanging and be ended.
HUNG_SLOT_SECONDS = 90.0
HUNG_LOOP_SECONDS = 10.0

log = logging.getLogger(__name__)


class _Statistics(bootsteps.StartStopStep):
    """Flower's page of a worker needs these."""

    def info(self, parent: Any) -> Any:
        broker = {"transport": "redis", "hostname": parent.conninfo.hostname}
        return {"broker": broker, "prefetch_count": len(parent.prefetcher.held())}


class Consumer(consumer.Consumer):
    # Celery's stubs lack these.
    hub: Any
    controller: Any

    class Blueprint(consumer.Consumer.Blueprint):  # type: ignore[misc, valid-type]
        default_steps = (_Statistics,)

    def __init__(
        self, *args: Any, searcher: Searcher, broker: Broker, presence: Presence, **options: Any
    ) -> None:
        super().__init__(*args, **options)
        #: What made the worker stop by itself.
        self.fault: Exception | None = None
        self._searcher = searcher
        self._broker = broker
        self._presence = presence
        self._is_leaving = threading.Event()
        self._is_incompatible = False
        self._task = self.app.tasks[SEARCH_TASK]
        wake = partial(self.hub.call_soon, self._start_tasks)
        self.prefetcher = Prefetcher(broker, presence, wake)
        self._reporter = Reporter(broker)
        self._free_places = list(range(presence.slots))
        self._running: dict[int, Taken] = {}
        self._ticked_at = time.monotonic()
        # Celery's commands look for these.
        self.event_dispatcher = Monitor(self.app, self.hostname)
        self.task_consumer = SimpleNamespace(
            queues=self.app.conf.task_queues, cancel=self.prefetcher.close
        )

    def start(self) -> None:
        """Work until told to stop. Then hand back what is held, and finish what runs."""
        self.controller.register_with_event_loop(self.hub)
        self.hub.call_repeatedly(TICK_SECONDS, self._tick)
        self.hub.call_repeatedly(HEARTBEAT_SECONDS, self._renew_leases)
        fetching = self._in_thread(self.prefetcher.run)
        reporting = self._in_thread(self._reporter.run)
        monitoring = self._in_thread(partial(self.event_dispatcher.run, self))
        announcing = self._in_thread(self._announce)
        self.on_ready()
        self._loop_while(lambda: state.should_stop is None)
        self.prefetcher.close()
        self._loop_while(lambda: fetching.is_alive() or self._running or self.prefetcher.held())
        self._reporter.close()
        self.event_dispatcher.close()
        self._is_leaving.set()
        self._loop_while(lambda: reporting.is_alive() or announcing.is_alive())
        monitoring.join(2 * SEND_SECONDS)
        state.maybe_shutdown()

    def hang(self) -> str | None:
        """Say what hangs, if anything does. Any thread may ask."""
        if self._is_loop_hung():
            return "The worker's loop hangs."
        now, alive_at = time.monotonic(), self._searcher.alive_at
        if any(now - alive_at[place] > HUNG_SLOT_SECONDS for place in self._running.copy()):
            return "A slot's process hangs."
        return None

    def _in_thread(self, work: Callable[[], None]) -> threading.Thread:
        """Start *work*. Should it raise, the worker stops."""

        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self._stop_for(error)

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def _is_loop_hung(self) -> bool:
        return time.monotonic() - self._ticked_at > HUNG_LOOP_SECONDS

    def _announce(self) -> None:
        # The prefetcher logs outages.
        while not self._is_leaving.is_set():
            with suppress(UnavailableError):
                if not self._is_loop_hung():
                    self._broker.announce(self._presence)
                self._note_aggregators(self._broker.aggregator_protocols())
            self._is_leaving.wait(ANNOUNCE_SECONDS)
        with suppress(UnavailableError):
            self._broker.withdraw(self._presence)

    def _note_aggregators(self, protocols: set[str]) -> None:
        if PROTOCOL in protocols and self._is_incompatible:
            log.info("An aggregator of a compatible release has joined")
            self._is_incompatible = False
        elif protocols and PROTOCOL not in protocols and not self._is_incompatible:
            cause = f"it has protocol {PROTOCOL}, and they have {' and '.join(sorted(protocols))}"
            log.warning(
                "Taking no work from aggregators of another release", extra={"cause": cause}
            )
            self._is_incompatible = True

    def _loop_while(self, condition: Callable[[], object]) -> None:
        while condition():
            if state.should_terminate is not None:
                state.maybe_shutdown()
            self.hub.run_once()

    def _stop_for(self, fault: Exception) -> None:
        self.fault = self.fault or fault
        state.should_stop = 0  # type: ignore[assignment]

    def _tick(self) -> None:
        self._ticked_at = time.monotonic()
        self._reporter.hand_back(self.prefetcher.give_up(), "its worker had no slot for it")
        if self._searcher.is_engine_broken.value:
            self._stop_for(SetupError("The engine no longer starts, or has been replaced on disk."))

    def _renew_leases(self) -> None:
        now, alive_at = time.monotonic(), self._searcher.alive_at
        alive = [
            taken
            for place, taken in self._running.items()
            if now - alive_at[place] < SILENT_SLOT_SECONDS
        ]
        # A task that was taken a moment ago has nearly all of its lease left.
        every = (*alive, *self.prefetcher.held())
        self._reporter.renew_leases([taken.task for taken in every if now - taken.at > 1])

    def _start_tasks(self) -> None:
        while taken := self.prefetcher.start_next():
            place = self._free_places.pop()
            self._running[place] = taken
            self._searcher.alive_at[place] = time.monotonic()
            request = self._request(taken)
            # Not `request.execute_using_pool`, which brings back only a summary of the result.
            self.pool.apply_async(
                self._task,
                args=(taken.task, place),
                accept_callback=request.on_accepted,
                callback=partial(self._on_outcome, place, request),
                error_callback=partial(self._on_crash, place, request),
            )

    def _request(self, taken: Taken) -> Any:
        """Return Celery's record of a task, which keeps its statistics and sends its events."""
        shown = f"({taken.queue.value!r},)"
        headers = {"id": str(taken.task.task_id), "task": SEARCH_TASK, "argsrepr": shown}
        request = Request(
            kombu.Message(headers=headers),
            body=((taken.task.key,), {}, None),
            decoded=True,
            app=self.app,
            hostname=self.hostname,
            eventer=self.event_dispatcher,
        )
        request.send_event("task-received", name=request.name, args=shown, kwargs="{}")
        return request

    def _on_outcome(self, place: int, request: Any, outcome: Result | Failure) -> None:
        self._end(place, outcome)
        if isinstance(outcome, Result):
            request.on_success((False, None, outcome.seconds))
        else:
            state.task_ready(request)
            request.send_event("task-failed", exception=outcome.cause)

    def _on_crash(self, place: int, request: Any, error: Any) -> None:
        cause = f"its worker process failed with {error.type.__name__}"
        self._end(place, Failure(self._running[place].task.task_id, cause, is_try=True))
        # The pool has logged a child's death. Any other failure is logged here, with its traceback.
        request.on_failure(error, return_ok=error.type is WorkerLostError)

    def _end(self, place: int, outcome: Result | Failure) -> None:
        taken = self._running.pop(place)
        self._free_places.append(place)
        self.prefetcher.note_end()
        self._start_tasks()
        # Where the queues are dry, slots wait for the passes that this result may set off.
        is_urgent = taken.queue == Queue.LIVE or self.prefetcher.is_dry
        self._reporter.report(taken.task, outcome, is_urgent=is_urgent)
