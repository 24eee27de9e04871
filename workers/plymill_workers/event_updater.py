"""The aggregator's child that keeps events' reports and screenings up to date."""

import logging
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.events import outdated, updates
from plymill.model.errors import LimitError, QuotaError, UnavailableError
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
    """Update an event once, and return for how many seconds to leave it alone."""
    spent = time.thread_time()
    try:
        if updates.update_event(database, owner, event_id):
            return 0
    except UnavailableError:
        raise
    except (QuotaError, LimitError) as error:
        outdated.note_fault(database, event_id, str(error))
        return PAUSE_AFTER_FAULT_SECONDS
    except Exception as error:
        log.exception("An event could not be brought up to date", extra={"event_id": event_id})
        fault = f"{outdated.INTERNAL_FAULT} ({type(error).__name__})."
        outdated.note_fault(database, event_id, fault)
        return PAUSE_AFTER_FAULT_SECONDS
    return max(PAUSE_PER_SECOND_OF_WORK * (time.thread_time() - spent), SHORTEST_PAUSE_SECONDS)


def _update_events(_settings: Settings, database: Database) -> None:
    running: dict[str, Future[float]] = {}
    busy_at = renewed_at = time.monotonic()
    with ThreadPoolExecutor(EVENTS_AT_ONCE) as pool:
        while (now := time.monotonic()) < busy_at + IDLE_SECONDS:
            for event_id in [key for key, each in running.items() if each.done()]:
                if pause := running.pop(event_id).result():
                    outdated.hold(database, [event_id], pause)
            if now > renewed_at + outdated.LEASE_SECONDS / 3:
                outdated.hold(database, running, outdated.LEASE_SECONDS)
                renewed_at = now
            for owner, event_id in outdated.due(database):
                has_room = event_id not in running and len(running) < EVENTS_AT_ONCE
                if has_room and outdated.claim(database, event_id):
                    running[event_id] = pool.submit(update_event, database, owner, event_id)
            if running:
                busy_at = now
                wait(running.values(), POLL_SECONDS, FIRST_COMPLETED)
            else:
                time.sleep(POLL_SECONDS)


if __name__ == "__main__":
    run_as_child("event-updater", _update_events)
