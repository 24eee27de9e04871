"""What a worker's child does with a unit: search it, show that it is alive, report."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from plymill.cluster.broker import Broker
from plymill.cluster.messages import Failure, Heartbeat, Message, Result, TaskId
from plymill.engine.slot import Slot
from plymill.model.errors import EngineError, UnavailableError
from plymill.model.retry import retry
from plymill.planning.unit import UNIT_JSON, Unit

HEARTBEAT_SECONDS = 4.0
# By then the unit's lease has run out, and the ledger sends it again anyway.
REPORT_SECONDS = 20.0
REPORT_PAUSE_SECONDS = 0.5
# Keeps a slot that cannot search from emptying the queues.
DECLINE_PAUSE_SECONDS = 2.0
MAX_FAILED_STARTS = 3

log = logging.getLogger(__name__)


class Searcher:
    def __init__(self, slot: Slot, broker: Broker, on_broken: Callable[[], None]) -> None:
        self._slot = slot
        self._broker = broker
        self._on_broken = on_broken
        self._failed_starts = 0
        self._last_heartbeat = 0.0

    def run(self, task_id: TaskId, key: str, unit_json: str) -> None:
        unit = UNIT_JSON.validate_json(unit_json)
        if unit.key(self._slot.identity) != key:
            return self._decline(task_id, "it was made for another engine or release")
        try:
            self._slot.start()
        except EngineError as error:
            self._failed_starts += 1
            if self._failed_starts >= MAX_FAILED_STARTS:
                self._on_broken()
            return self._decline(task_id, f"the engine did not start: {error}")
        self._failed_starts = 0
        return self._search(task_id, key, unit)

    def _decline(self, task_id: TaskId, cause: str) -> None:
        log.error("Declined a unit", extra={"ticket": str(task_id), "cause": cause})
        self._report(task_id, Failure(task_id, cause, is_try=False))
        time.sleep(DECLINE_PAUSE_SECONDS)

    def _search(self, task_id: TaskId, key: str, unit: Unit) -> None:
        started = self._last_heartbeat = time.monotonic()
        try:
            findings = self._slot.search(unit, lambda: self._beat(task_id, key))
        except EngineError as error:
            log.warning("The engine failed", extra={"ticket": str(task_id), "cause": str(error)})
            self._report(task_id, Failure(task_id, str(error), is_try=True))
        else:
            self._report(task_id, Result(key, findings, time.monotonic() - started))

    def _beat(self, task_id: TaskId, key: str) -> None:
        if time.monotonic() - self._last_heartbeat >= HEARTBEAT_SECONDS:
            with suppress(UnavailableError):
                self._broker.post({task_id.aggregator: [Heartbeat((key,))]})
            self._last_heartbeat = time.monotonic()

    def _report(self, task_id: TaskId, message: Message) -> None:
        post = partial(self._broker.post, {task_id.aggregator: [message]})
        try:
            retry(post, backoff=lambda _: REPORT_PAUSE_SECONDS, patience=REPORT_SECONDS)
        except UnavailableError as error:
            log.warning("Gave up on a report", extra={"cause": str(error)})
