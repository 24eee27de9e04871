"""The reports of events and positions as they stand, for routes and pages alike."""

import time
from collections.abc import Callable
from functools import lru_cache, partial

from plymill.cluster.ledger import positions
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.events import outdated, stored
from plymill.engine.tablebase import probe
from plymill.events.corrections import starter
from plymill.events.report import EventReport
from plymill.events.screening.report import Screening
from plymill.model.errors import ConflictError, PlymillError
from plymill.model.position import PositionReport
from plymill.planning.position import describe
from plymill.planning.presets import preset_named
from plymill.render.event.formats import write_overrides
from plymill_api.responses import POLL_SECONDS
from plymill_api.service import Service

# An Olympiad's report takes some 30 MB.
KEPT_IN_MEMORY = 6
# Proxies often cut at 60 seconds.
WAIT_SECONDS = 25.0


def report_of(database: Database, owner: str, event_id: str, wait: float = 0) -> EventReport:
    """Return the report, having given an event that is `updating` up to *wait* seconds."""
    head = _head(database, owner, event_id, wait, lambda head: head.event.status == "updating")
    if wait and head.fault and head.event.status == "updating":
        raise PlymillError(head.fault)
    return _report(database, owner, event_id, head.revision, head.report_version)


def overrides_file(database: Database, owner: str, event_id: str) -> bytes:
    """Return the overrides in force as CSV, and after them rows to fill in."""
    _, content, _ = stored.load(database, owner, event_id)
    filled = starter(report_of(database, owner, event_id), content.setup.overrides)
    return write_overrides(filled).encode()


def screening_of(
    database: Database, owner: str, event_id: str, wait: float = 0, *, may_submit: bool = True
) -> Screening | None:
    """Return the screening, or None until the search has ended and it has been made."""
    head = stored.head(database, owner, event_id)
    if not (head.is_screened or head.is_screening_asked_for):
        if head.event.batches and not may_submit:
            raise ConflictError(
                "The event as it stands has not been screened. That may take a search, "
                "so ask for it first with a key that has the scope `submit`."
            )
        outdated.want_screening(database, event_id)
    head = _head(database, owner, event_id, wait, lambda head: head.needs_screening)
    if head.is_screened:
        return _screening(database, owner, event_id, head.current_screening_version)
    if not head.event.batches:
        raise ConflictError("The event has no searched games to screen. Search it first.")
    if head.fault:
        # Any other is a refusal of the screening's own search, as by a quota.
        is_internal = head.fault.startswith(outdated.INTERNAL_FAULT)
        raise (PlymillError if is_internal else ConflictError)(head.fault)
    return None


def _head(
    database: Database,
    owner: str,
    event_id: str,
    seconds: float,
    is_unfinished: Callable[[stored.EventState], bool],
) -> stored.EventState:
    deadline = time.monotonic() + seconds
    while is_unfinished(head := stored.head(database, owner, event_id)):
        if head.event.stalled or head.fault or time.monotonic() >= deadline:
            break
        time.sleep(POLL_SECONDS)
    return head


@lru_cache(KEPT_IN_MEMORY)
def _report(database: Database, owner: str, event_id: str, *_version: object) -> EventReport:
    return stored.report(database, owner, event_id)


@lru_cache(KEPT_IN_MEMORY)
def _screening(database: Database, owner: str, event_id: str, _version: str) -> Screening | None:
    return stored.screening(database, owner, event_id)


def position_report(service: Service, owner: str, position_id: str) -> PositionReport:
    """Return the report as it stands, which may be `pending`."""
    stored = positions.get(service.database, owner, position_id)
    tables = partial(probe, folders=service.syzygy)
    report = describe(stored.game, preset_named(stored.preset), stored.result, tables)
    return report.model_copy(update={"id": position_id, "stalled": stored.stalled})
