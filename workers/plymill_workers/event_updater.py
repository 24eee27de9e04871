"""The aggregator's child that keeps events' reports and screenings up to date."""

import logging
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from plymill.cluster.ledger import outdated
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.events import updates
from plymill.model.errors import UnavailableError
from plymill.settings import Settings
from plymill_workers.children import run_as_child

# Screening a big event takes long, and must not keep a small one waiting.
EVENTS_AT_ONCE = 4
POLL_SECONDS = 0.2
# An event that is being searched is outdated again at once. It gets a fifth of a core at most.
PAUSE_PER_SECOND_OF_WORK = 4
SHORTEST_PAUSE_SECONDS = 0.5
PAUSE_AFTER_FAULT_SECONDS = 30
# One edit often follows another, and starting afresh takes a second or two.
IDLE_SECONDS = 60

log = logging.getLogger(__name__)


def update_event(database: Database, owner: str, event_id: str) -> float:
    """Update an event once, and return the time before which to leave it alone."""
    started, spent = time.monotonic(), time.thread_time()
    try:
        if updates.update_event(database, owner, event_id):
            return started
    except UnavailableError:
        raise
    except Exception as error:
        log.exception("An event could not be brought up to date", extra={"event_id": event_id})
        outdated.note_fault(database, event_id, f"A fault in plymill ({type(error).__name__}).")
        return time.monotonic() + PAUSE_AFTER_FAULT_SECONDS
    pause = PAUSE_PER_SECOND_OF_WORK * (time.thread_time() - spent)
    return time.monotonic() + max(pause, SHORTEST_PAUSE_SECONDS)


def _update_events(_settings: Settings, database: Database) -> None:
    latest: dict[str, Future[float]] = {}
    busy_at = time.monotonic()
    with ThreadPoolExecutor(EVENTS_AT_ONCE) as pool:
        while (now := time.monotonic()) < busy_at + IDLE_SECONDS:
            latest = {
                key: each for key, each in latest.items() if not each.done() or each.result() > now
            }
            running = [each for each in latest.values() if not each.done()]
            for owner, event_id in outdated.due(database):
                busy_at = now
                if event_id not in latest and len(running) < EVENTS_AT_ONCE:
                    latest[event_id] = pool.submit(update_event, database, owner, event_id)
                    running.append(latest[event_id])
            if running:
                wait(running, POLL_SECONDS, FIRST_COMPLETED)
            else:
                time.sleep(POLL_SECONDS)


if __name__ == "__main__":
    run_as_child("event-updater", _update_events)
