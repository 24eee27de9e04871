"""The worker role: a Celery worker with one child, and so one engine, for each slot.

It reaches Redis and nothing else.
"""

import logging
import multiprocessing
import os
import signal
import socket
import time
import warnings
from contextlib import suppress
from typing import Any

import billiard
from celery import signals
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning

from plymill.cluster.broker import Broker, queue_name
from plymill.cluster.messages import SEARCH_TASK, Failure, Presence, TaskId
from plymill.engine.cpus import Placement
from plymill.engine.locate import Installation
from plymill.engine.slot import Slot
from plymill.model.batch import Queue
from plymill.model.errors import SetupError, UnavailableError
from plymill_workers.celery_app import make_app
from plymill_workers.searcher import Searcher

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, redis_url: str, engine: Installation, placement: Placement) -> None:
        self._app = make_app(redis_url)
        self._broker = Broker(redis_url)
        name = f"plymill-{os.getpid()}@{socket.gethostname()}"
        self._presence = Presence(name, engine.identity, placement.slots, time.time())
        # The parent never starts this slot. Each child inherits a copy, and starts that.
        self._slot = Slot(engine.path, engine.identity, placement.cpus)
        self._refusal: SetupError | None = None
        # In shared memory, for a child to set.
        self._is_engine_broken = multiprocessing.RawValue("b", False)

    def run(self) -> None:
        """Work until SIGTERM or Ctrl-C, which let running units finish."""
        # Children inherit the task below. macOS would start them afresh, without it.
        billiard.set_start_method("fork", force=True)
        searcher = Searcher(self._slot, self._broker, self._note_broken_engine)

        @self._app.task(name=SEARCH_TASK, bind=True)
        def search(task: Any, key: str, unit_json: str) -> None:
            searcher.run(TaskId.parse(task.request.id), key, unit_json)

        # A receiver of this signal keeps Celery from setting up its own logging.
        signals.setup_logging.connect(lambda **_: None, weak=False)
        signals.worker_ready.connect(_silence_needless_warning)
        signals.worker_ready.connect(self._announce)
        signals.heartbeat_sent.connect(self._announce)
        signals.task_failure.connect(self._report_crash)
        signals.worker_process_shutdown.connect(lambda **_: self._slot.close(), weak=False)
        # Celery's warning is about unpickling as root, and these workers accept JSON alone.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        log.info("Started with %s slots of %s", self._presence.slots, self._presence.engine)
        self._app.Worker(
            hostname=self._presence.name,
            pool_cls="prefork",
            concurrency=self._presence.slots,
            queues=[queue_name(self._presence.engine, queue) for queue in Queue],
            without_mingle=True,
            without_gossip=True,
            quiet=True,
            redirect_stdouts=False,
        ).start()
        with suppress(UnavailableError):
            self._broker.withdraw(self._presence)
        if self._refusal:
            raise self._refusal

    def _note_broken_engine(self) -> None:
        self._is_engine_broken.value = True

    def _announce(self, **_: object) -> None:
        try:
            if self._is_engine_broken.value:
                raise SetupError("The engine no longer starts, or has been replaced on disk.")
            self._broker.announce(self._presence)
        except UnavailableError:
            pass  # Celery logs the outage.
        except SetupError as refusal:
            if not self._refusal:
                self._refusal = refusal
                os.kill(os.getpid(), signal.SIGTERM)

    def _report_crash(self, task_id: str, exception: BaseException, **_: object) -> None:
        """Runs in the parent where a child died, and in the child where the task raised."""
        cause = f"its worker process failed with {type(exception).__name__}"
        with suppress(UnavailableError):
            task = TaskId.parse(task_id)
            self._broker.post({task.aggregator: [Failure(task, cause, is_try=True)]})


def _silence_needless_warning(**_: object) -> None:
    """It concerns late acknowledgement alone. Celery overrides a filter that is set any sooner."""
    warnings.filterwarnings("ignore", "\\s*In Celery 5.1", CPendingDeprecationWarning)
