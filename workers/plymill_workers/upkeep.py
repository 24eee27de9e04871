"""The aggregator's slow jobs, on a thread of their own, so that no slot waits for them.

Every aggregator does all of them. Each claims its piece, or does no harm if it is done twice.
"""

import threading

from plymill.cluster.ledger import (
    batches,
    cluster,
    erasure,
    feed,
    openings,
    reanalysis,
    rescoring,
    retention,
    uploads,
)
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.events import outdated
from plymill.cluster.ledger.summaries import SUMMARY_VERSION
from plymill.cluster.ledger.usage import SECONDS_PER_DAY
from plymill.settings import Policy, Settings
from plymill_workers.children import Child
from plymill_workers.jobs import ONCE, Job, Jobs

PAUSE_SECONDS = 0.2


class Upkeep:
    def __init__(self, settings: Settings, policy: Policy, database: Database) -> None:
        self._policy = policy
        self._database = database
        self._reader = Child("reader", settings)
        self._event_updater = Child("event_updater", settings)
        self._rescored_down_to: int | None = None
        self._catching_up = (
            Job(self._rescore, ONCE),
            Job(lambda: outdated.add_older(database), ONCE),
        )
        self._is_beside_other_release = False
        self.jobs = Jobs(
            [
                Job(self._start_children, every_seconds=1),
                Job(lambda: openings.finish_build(database), every_seconds=1),
                Job(lambda: batches.finish_cancelling(database), every_seconds=5),
                Job(lambda: reanalysis.go_on(database), every_seconds=5),
                Job(lambda: erasure.advance_all(database), every_seconds=2),
                Job(lambda: feed.publish_for_endpoints(database), every_seconds=1),
                Job(self._sweep, every_seconds=5),
                Job(self._watch_releases, every_seconds=1),
                *self._catching_up,
            ]
        )

    def run(self, stop: threading.Event) -> None:
        try:
            while not stop.wait(PAUSE_SECONDS):
                self.jobs.turn(stop)
        finally:
            self._reader.stop()
            self._event_updater.stop()

    def _start_children(self) -> None:
        if uploads.any_unclaimed(self._database):
            self._reader.ensure_running()
        if outdated.due(self._database):
            self._event_updater.ensure_running()

    def _sweep(self) -> bool:
        days = self._policy.retention_days
        keep_seconds = days * SECONDS_PER_DAY if days else None
        return retention.sweep(self._database, keep_seconds, self._policy.max_cached_units)

    def _watch_releases(self) -> None:
        """Catch up once more when the last aggregator that scores otherwise has left."""
        alive = cluster.read_state(self._database).aggregators
        is_beside = any(each.summary_version != SUMMARY_VERSION for each in alive)
        if self._is_beside_other_release and not is_beside:
            self._rescored_down_to = None
            for job in self._catching_up:
                job.due_at = 0
        self._is_beside_other_release = is_beside

    def _rescore(self) -> bool:
        self._rescored_down_to = rescoring.rescore_some(self._database, self._rescored_down_to)
        return self._rescored_down_to is not None
