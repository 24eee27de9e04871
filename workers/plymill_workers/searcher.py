"""What a worker's child does with a unit: search it, show that it is alive, say how it went."""

import logging
import multiprocessing
import time

from plymill.cluster.messages import Failure, Result, Task, TaskId
from plymill.engine.slot import Slot
from plymill.model.errors import EngineError
from plymill.planning.unit import UNIT_JSON

# Keeps a slot that cannot search from emptying the queues.
DECLINE_PAUSE_SECONDS = 2.0
MAX_FAILED_STARTS = 3

log = logging.getLogger(__name__)


class Searcher:
    """Made in the parent, which never starts *slot*. Each child starts a copy of it."""

    def __init__(self, slot: Slot, slots: int) -> None:
        self._slot = slot
        self._failed_starts = 0
        # These two are in shared memory, for the parent to read.
        self.is_engine_broken = multiprocessing.RawValue("b", False)
        #: When each running task's engine last showed life, by the task's place.
        self.alive_at = multiprocessing.RawArray("d", slots)

    def run(self, task: Task, place: int) -> Result | Failure:
        task_id, key, unit = task.task_id, task.key, UNIT_JSON.validate_json(task.unit_json)
        if unit.key(self._slot.identity) != key:
            return _decline(task_id, "it was made for another engine or release")
        try:
            self._slot.start()
        except EngineError as error:
            self._failed_starts += 1
            if self._failed_starts >= MAX_FAILED_STARTS:
                self.is_engine_broken.value = True
            return _decline(task_id, f"the engine did not start: {error}")
        self._failed_starts = 0

        def note_life() -> None:
            self.alive_at[place] = time.monotonic()

        started = time.monotonic()
        try:
            return Result(key, self._slot.search(unit, note_life), time.monotonic() - started)
        except EngineError as error:
            log.warning("The engine failed", extra={"ticket": str(task_id), "cause": str(error)})
            return Failure(task_id, str(error), is_try=True)


def _decline(task_id: TaskId, cause: str) -> Failure:
    log.error("Declined a unit", extra={"ticket": str(task_id), "cause": cause})
    time.sleep(DECLINE_PAUSE_SECONDS)
    return Failure(task_id, cause, is_try=False)
