"""The worker role: a Celery worker with one child, and so one engine, for each slot.

It reaches Redis and nothing else.
"""

import logging
import os
import socket
import time
import warnings
from contextlib import nullcontext
from functools import partial
from typing import Any

import billiard
from celery import signals
from celery.exceptions import SecurityWarning

from plymill.cluster.broker import Broker
from plymill.cluster.messages import SEARCH_TASK, Failure, Presence, Result, Task
from plymill.engine.cpus import Placement
from plymill.engine.locate import Installation
from plymill.engine.slot import Slot
from plymill.model.text import counted
from plymill_workers.celery_app import make_app
from plymill_workers.consumer import Consumer
from plymill_workers.health import serving_health
from plymill_workers.searcher import Searcher

log = logging.getLogger(__name__)


def run_worker(
    redis_url: str, engine: Installation, placement: Placement, health: tuple[str, int] | None
) -> None:
    """Work until SIGTERM or Ctrl-C, which let running units finish."""
    broker = Broker(redis_url)
    name = f"plymill-{os.getpid()}@{socket.gethostname()}"
    presence = Presence(name, engine.identity, placement.slots, time.time())
    slot = Slot(engine.path, engine.identity, placement.cpus)
    searcher = Searcher(slot, placement.slots)
    app = make_app(redis_url, engine.identity)

    @app.task(name=SEARCH_TASK)
    def search(task: Task, place: int) -> Result | Failure:
        return searcher.run(task, place)

    # Children inherit the task. macOS would start them afresh, without it.
    billiard.set_start_method("fork", force=True)
    # A receiver of this signal keeps Celery from setting up its own logging.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    # The pool logs a child's death, and would write that line in a format of its own.
    billiard.get_logger().propagate = True
    signals.worker_process_shutdown.connect(lambda **_: slot.close(), weak=False)
    # Celery's warning is about unpickling as root, and these workers read JSON alone.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    worker: Any = app.Worker(
        hostname=name,
        pool_cls="prefork",
        concurrency=placement.slots,
        consumer_cls=partial(Consumer, searcher=searcher, broker=broker, presence=presence),
        quiet=True,
        redirect_stdouts=False,
    )
    consumer = worker.consumer
    with serving_health(*health, consumer.hang) if health else nullcontext():
        log.info("Started with %s of %s", counted(presence.slots, "slot"), presence.engine)
        worker.start()
    if consumer.fault:
        raise consumer.fault
    if worker.exitcode:
        raise SystemExit(worker.exitcode)
