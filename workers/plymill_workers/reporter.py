"""Posts a worker's reports, many in one call and in a thread of its own, so that no slot waits."""

import logging
import threading
import time
from collections import defaultdict, deque
from collections.abc import Sequence

from plymill.cluster.broker import Broker
from plymill.cluster.messages import Failure, Heartbeat, Message, Result, Task
from plymill.model.errors import UnavailableError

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
        #: Each with its time and its aggregator.
        self._unsent: deque[tuple[float, str, Message]] = deque()
        self._has_news, self._is_urgent = threading.Event(), threading.Event()
        self._is_closed = False

    def report(self, task: Task, outcome: Result | Failure, *, is_urgent: bool) -> None:
        self._add(task.task_id.aggregator, outcome)
        if is_urgent:
            self._is_urgent.set()

    def hand_back(self, tasks: Sequence[Task], cause: str) -> None:
        for task in tasks:
            self._add(task.task_id.aggregator, Failure(task.task_id, cause, is_try=False))

    def renew_leases(self, tasks: Sequence[Task]) -> None:
        for aggregator in {task.task_id.aggregator for task in tasks}:
            keys = tuple(task.key for task in tasks if task.task_id.aggregator == aggregator)
            self._add(aggregator, Heartbeat(keys))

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

    def _add(self, aggregator: str, message: Message) -> None:
        self._unsent.append((time.monotonic(), aggregator, message))
        self._has_news.set()

    def _post_unsent(self) -> None:
        reports = [self._unsent.popleft() for _ in range(len(self._unsent))]
        inboxes = defaultdict(list)
        for _, aggregator, message in reports:
            inboxes[aggregator].append(message)
        try:
            self._broker.post(inboxes)
        except UnavailableError as error:
            fresh = [each for each in reports if time.monotonic() - each[0] < REPORT_SECONDS]
            if lost := len(reports) - len(fresh):
                log.warning("Gave up on %s reports", lost, extra={"cause": str(error)})
            self._unsent.extendleft(reversed(fresh))
            time.sleep(OUTAGE_PAUSE_SECONDS)
