"""A loop's jobs: when each is due, waiting out outages, and whether the loop still turns."""

import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from plymill.model.errors import StorageFullError, UnavailableError

# Longer than any deadline of the database or of Redis.
HUNG_SECONDS = 45
OUTAGE_PAUSE_SECONDS = 0.5

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Job:
    #: Returns True if it has more to do at once.
    do: Callable[[], bool | None]
    every_seconds: float = 0.0
    due_at: float = 0.0
    outage: UnavailableError | None = None

    def is_due(self) -> bool:
        return time.monotonic() >= self.due_at


#: For a job that runs only until it has nothing more to do.
ONCE = math.inf


class Jobs:
    def __init__(self, jobs: Sequence[Job]) -> None:
        self._jobs = jobs
        self._moved_at = time.monotonic()

    @property
    def is_hung(self) -> bool:
        return time.monotonic() - self._moved_at > HUNG_SECONDS

    @property
    def is_failing(self) -> bool:
        return any(job.outage for job in self._jobs)

    @property
    def is_disk_full(self) -> bool:
        return any(isinstance(job.outage, StorageFullError) for job in self._jobs)

    def turn(self, stop: threading.Event) -> None:
        """Do the jobs that are due. An outage of one service leaves the other jobs to go on."""
        for job in self._jobs:
            self._moved_at = time.monotonic()
            if job.is_due() and not stop.is_set():
                self._attempt(job)

    def _attempt(self, job: Job) -> None:
        was_failing = self.is_failing
        job.due_at = time.monotonic() + job.every_seconds
        try:
            if job.do():
                job.due_at = 0
        except UnavailableError as error:
            job.outage, job.due_at = error, time.monotonic() + OUTAGE_PAUSE_SECONDS
            if not was_failing:
                log.warning("Waiting out an outage", extra={"cause": str(error)})
        else:
            job.outage = None
            if was_failing and not self.is_failing:
                log.warning("The outage is over")
