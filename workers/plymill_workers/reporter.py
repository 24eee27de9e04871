"""Posts a worker's reports, many in one call and in a thread of its own, so that no slot waits."""

import logging
import threading
import time
from collections import deque
from collections.abc import Sequence

from plymill.cluster.broker import STREAM, Broker, _plain_errors
from plymill.cluster.messages import MESSAGE_JSON, Failure, Heartbeat, Message, Result, TaskId
from plymill.model.errors import UnavailableError
from plymill_workers.prefetcher import Task

# Reports that are not urgent gather for this long after a post.
GATHER_SECONDS = 0.2
# By then the unit's lease has run out, and its aggregator sends it again anyway.
REPORT_SECONDS = 20.0
OUTAGE_PAUSE_SECONDS = 0.5

log = logging.getLogger(__name__)


class Reporter:
    """`run` is the thread's. The other methods never wait for Redis."""

    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._unsent: deque[tuple[float, TaskId, Message]] = deque()
        self._has_news, self._is_urgent = threading.Event(), threading.Event()
        self._is_closed = False

    def report(self, task: Task, outcome: Result | Failure, *, is_urgent: bool) -> None:
        self._add(task.id, outcome)
        if is_urgent:
            self._is_urgent.set()

    def hand_back(self, tasks: Sequence[Task], cause: str) -> None:
        for task in tasks:
            self._add(task.id, Failure(task.id, cause, is_try=False))

    def renew_leases(self, tasks: Sequence[Task]) -> None:
        for task in tasks:
            self._add(task.id, Heartbeat(task.key))

    def close(self) -> None:
        """Have `run` end once all is posted or given up."""
        self._is_closed = True
        self._is_urgent.set()
        self._has_news.set()

    def run(self) -> None:
        while self._unsent or not self._is_closed:
            if not self._unsent:
                self._has_news.wait()
            self._has_news.clear()
            self._is_urgent.clear()
            self._post_unsent()
            if not self._is_closed:
                self._is_urgent.wait(GATHER_SECONDS)

    def _add(self, task_id: TaskId, message: Message) -> None:
        self._unsent.append((time.monotonic(), task_id, message))
        self._has_news.set()

    def _post_unsent(self) -> None:
        reports = [self._unsent.popleft() for _ in range(len(self._unsent))]
        try:
            calls = self._broker._redis.pipeline(transaction=False)
            for _, _, message in reports:
                calls.xadd(STREAM, {"json": MESSAGE_JSON.dump_json(message)})
            with _plain_errors():
                calls.execute()
        except UnavailableError as error:
            fresh = [each for each in reports if time.monotonic() - each[0] < REPORT_SECONDS]
            if lost := len(reports) - len(fresh):
                log.warning("Gave up on %s reports", lost, extra={"cause": str(error)})
            self._unsent.extendleft(reversed(fresh))
            time.sleep(OUTAGE_PAUSE_SECONDS)
