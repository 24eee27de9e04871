"""The worker role: a Celery worker with one child, and so one engine, for each slot.

It reaches Redis and nothing else.
"""

import logging
import os
import socket
import threading
import time
import warnings
from contextlib import ExitStack, suppress
from functools import partial

import billiard
from celery import signals
from celery.exceptions import SecurityWarning

from plymill.cluster.broker import Broker
from plymill.cluster.messages import Failure, Presence, Result, TaskId
from plymill.cluster.queues import Queues
from plymill.engine.cpus import Placement
from plymill.engine.locate import Installation
from plymill.engine.slot import Slot
from plymill.model.errors import SetupError, UnavailableError
from plymill_workers.celery_app import SEARCH_TASK, make_app
from plymill_workers.consumer import Consumer
from plymill_workers.health import serving_health
from plymill_workers.searcher import Searcher

ANNOUNCE_SECONDS = 2.0

log = logging.getLogger(__name__)


def run_worker(
    redis_url: str, engine: Installation, placement: Placement, health: tuple[str, int] | None
) -> None:
    """Work until SIGTERM or Ctrl-C, which let running units finish."""
    broker = Broker(redis_url)
    name = f"plymill-{os.getpid()}@{socket.gethostname()}"
    presence = Presence(name, engine.identity, placement.slots, time.time())
    with suppress(UnavailableError):
        _check_pin(broker, presence)
    slot = Slot(engine.path, engine.identity, placement.cpus)
    searcher = Searcher(slot, placement.slots)
    app = make_app(redis_url)

    @app.task(name=SEARCH_TASK)
    def search(task_id: TaskId, key: str, unit_json: str, place: int) -> Result | Failure:
        return searcher.run(task_id, key, unit_json, place)

    # Children inherit the task. macOS would start them afresh, without it.
    billiard.set_start_method("fork", force=True)
    # A receiver of this signal keeps Celery from setting up its own logging.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_process_shutdown.connect(lambda **_: slot.close(), weak=False)
    # Celery's warning is about unpickling as root, and these workers read JSON alone.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    worker = app.Worker(
        hostname=name,
        pool_cls="prefork",
        concurrency=placement.slots,
        consumer_cls=partial(Consumer, searcher=searcher, broker=broker, queues=Queues(redis_url)),
        quiet=True,
        redirect_stdouts=False,
    )
    consumer, stopped = worker.consumer, threading.Event()
    with ExitStack() as stack:
        if health:
            stack.enter_context(serving_health(*health, consumer.hang))
        announcing = consumer.in_thread(partial(_announce, broker, presence, consumer, stopped))
        log.info("Started with %s slots of %s", presence.slots, presence.engine)
        worker.start()
        stopped.set()
        announcing.join()
    if consumer.fault:
        raise consumer.fault
    if worker.exitcode:
        raise SystemExit(worker.exitcode)


def _announce(
    broker: Broker, presence: Presence, consumer: Consumer, stopped: threading.Event
) -> None:
    while not stopped.is_set():
        # The prefetcher logs outages.
        with suppress(UnavailableError):
            _check_pin(broker, presence)
            if not consumer.is_loop_hung():
                broker.announce(presence)
        stopped.wait(ANNOUNCE_SECONDS)
    with suppress(UnavailableError):
        broker.withdraw(presence)


def _check_pin(broker: Broker, presence: Presence) -> None:
    pin = broker.pin()
    if pin and pin != presence.engine:
        raise SetupError(
            f"The cluster is pinned to {pin}, and this worker has {presence.engine}. "
            "Give it that engine, or move the pin with `plymill engine pin`."
        )
