"""An event's report and screening, at once: what is out of date is made again in the background."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import lru_cache

from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.events import stored
from plymill.cluster.ledger.events.refresh import refresh_report, refresh_screening
from plymill.events.report import EventReport
from plymill.events.screening.report import Screening
from plymill.events.summary import Event
from plymill.model.errors import ConflictError, PlymillError

#: Enough for a small event to be current, and little enough for a page.
GLANCE_SECONDS = 0.1
# An Olympiad's report takes some 30 MB.
KEPT_IN_MEMORY = 6

Refresh = Callable[[Database, str, str], None]

log = logging.getLogger(__name__)
_running: dict[str, Future[None]] = {}
_lock = threading.Lock()


def event_of(database: Database, owner: str, event_id: str) -> Event:
    """Return the event as it stands. Asking is what moves it on from `updating`."""
    head = stored.head(database, owner, event_id)
    if head.event.status == "updating":
        head = _after(refresh_report, database, owner, event_id, GLANCE_SECONDS)
    return head.event


def report_of(
    database: Database, owner: str, event_id: str, wait: float = GLANCE_SECONDS
) -> EventReport:
    """Return the report. Its figures of play lag if taking them in outlasts *wait* seconds."""
    head = stored.head(database, owner, event_id)
    if head.is_stale:
        head = _after(refresh_report, database, owner, event_id, wait)
    return _report(database, owner, event_id, head.revision, head.report_stamp)


def screening_of(
    database: Database, owner: str, event_id: str, wait: float = GLANCE_SECONDS
) -> Screening | None:
    """Return the screening, or None until the search has ended and it has been made."""
    head = stored.head(database, owner, event_id)
    if head.event.pending_games:
        return None
    if head.screening_stamp != head.stamp:
        if not head.event.batches:
            raise ConflictError(
                "No searched games are left to screen: the event was made without the engine, "
                "or its batches have been deleted."
            )
        head = _after(refresh_screening, database, owner, event_id, wait)
    if head.screening_stamp != head.stamp:
        return None
    return _screening(database, owner, event_id, head.stamp)


@lru_cache(KEPT_IN_MEMORY)
def _report(database: Database, owner: str, event_id: str, *_version: object) -> EventReport:
    return stored.report(database, owner, event_id)


@lru_cache(KEPT_IN_MEMORY)
def _screening(database: Database, owner: str, event_id: str, _stamp: str) -> Screening | None:
    return stored.screening(database, owner, event_id)


def _after(
    refresh: Refresh, database: Database, owner: str, event_id: str, wait: float
) -> stored.Head:
    """Start *refresh*, unless the event has one running, and give it *wait* seconds."""
    with _lock:
        if (done := _running.get(event_id)) is None:
            done = _running[event_id] = Future()
            # A daemon, since what it makes can be made again after a restart.
            work = (done, refresh, database, owner, event_id)
            threading.Thread(target=_run, args=work, daemon=True).start()
    with suppress(TimeoutError):
        done.result(wait)
    return stored.head(database, owner, event_id)


def _run(
    done: Future[None], refresh: Refresh, database: Database, owner: str, event_id: str
) -> None:
    failure = None
    try:
        refresh(database, owner, event_id)
        # Unpacked here, so that no page has to.
        head = stored.head(database, owner, event_id)
        _report(database, owner, event_id, head.revision, head.report_stamp)
    except Exception as error:
        if not isinstance(error, PlymillError):
            log.exception("An event could not be brought up to date", extra={"event_id": event_id})
        failure = error
    with _lock:
        del _running[event_id]
    if failure:
        done.set_exception(failure)
    else:
        done.set_result(None)
