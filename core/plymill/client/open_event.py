"""The event that a command works on, where a server keeps it."""

import time
from collections.abc import Sequence

from plymill.client.connection import POLL_SECONDS
from plymill.client.events import Events
from plymill.events.history import Edit, History
from plymill.events.overrides import Override, read_overrides
from plymill.events.report import EventReport
from plymill.events.rule_options import as_options
from plymill.events.screening.report import Screening
from plymill.local.protocol import EventRequest, Observer
from plymill.model.batch import Progress
from plymill.reading.read import Source
from plymill.render.event.formats import write_overrides


class ServerEvent:
    def __init__(self, events: Events, request: EventRequest, observer: Observer) -> None:
        """Make the event on the server, or update the one that *request* names."""
        self._events = events
        self._observer = observer
        self._request = request
        self._seen: object = None
        self._id = request.event_id or self._create(request)
        self.edits = self._update(request) if request.event_id else [events.changes(self._id)]
        if request.overrides is not None:
            csv = write_overrides(request.overrides)
            self.edits.append(events.set_overrides(self._id, csv, preview=request.is_preview))
        if request.baseline and not request.is_preview:
            events.set_baseline(self._id, request.baseline.as_text())

    def _create(self, request: EventRequest) -> str:
        search = request.order.as_query() if request.order else {"engine": "false"}
        event = self._events.create(request.sources, **as_options(request.rules), **search)
        self._observer.on_message(
            f"The server keeps this event. To add or correct a round: --update {event.id}"
        )
        return event.id

    def _update(self, request: EventRequest) -> list[Edit]:
        events, preview, edits = self._events, request.is_preview, []
        if request.undo is not None:
            revision = None if request.undo == "last" else request.undo
            edits.append(events.undo(self._id, revision, preview=preview))
        if request.sources:
            edits.append(self.add(request.sources))
        if rules := as_options(request.rules):
            edits.append(events.change(self._id, preview=preview, **rules))
        if request.order:
            edits.append(events.search(self._id, preview=preview, **request.order.as_query()))
        return edits

    def add(self, sources: Sequence[Source]) -> Edit:
        replace, preview = self._request.replace.value, self._request.is_preview
        return self._events.add(self._id, sources, replace=replace, preview=preview)

    def advance(self) -> bool:
        event = self._events.get(self._id)
        before, self._seen = self._seen, (event.revision, event.status, event.pending_games)
        return before != self._seen

    def history(self) -> History:
        return self._events.history(self._id)

    def overrides(self) -> list[Override]:
        return read_overrides(self._events.overrides(self._id))

    def report(self) -> EventReport:
        return self._events.report(self._id)

    def wait(self) -> None:
        while (event := self._events.get(self._id)).status != "done":
            done = event.games - event.pending_games, event.positions - event.pending_positions
            self._observer.on_progress(Progress(*done, event.games, event.positions))
            self._observer.on_stall(event.stalled)
            if event.status == "updating" and event.stalled:
                # This raises if the update has failed, and not if it only lacks an aggregator.
                self.report()
            time.sleep(POLL_SECONDS)

    def screening(self) -> Screening:
        return self._events.screening(self._id, self.wait)
