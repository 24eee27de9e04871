"""An event on a server, which keeps it for its later rounds."""

import time
from collections.abc import Mapping, Sequence
from http import HTTPStatus

from plymill.client.bundle import bundled
from plymill.client.connection import POLL_SECONDS, Connection, once
from plymill.events.history import Edit, History
from plymill.events.overrides import Override, read_overrides
from plymill.events.report import Event, EventReport
from plymill.events.rule_options import as_options
from plymill.events.screening.report import Screening
from plymill.local.protocol import EventRequest, Observer
from plymill.model.batch import Progress
from plymill.model.errors import NotFoundError
from plymill.reading.read import Source
from plymill.render.event.formats import write_overrides

_Query = Mapping[str, object]


class ServerEvent:
    def __init__(self, server: Connection, request: EventRequest, observer: Observer) -> None:
        """Make the event on the server, or update the one that *request* names."""
        self._server = server
        self._observer = observer
        self._request = request
        self._seen: object = None
        self.edits: list[Edit] = []
        self._path = _path(request.event_id or self._create(request))
        if request.event_id:
            self._update(request)
        else:
            self.edits.append(server.fetch(Edit, "GET", f"{self._path}/changes"))
        if request.overrides is not None:
            self._edit("PUT", "/overrides", content=write_overrides(request.overrides))
        if request.baseline and not request.is_preview:
            server.send("PUT", f"{self._path}/baseline", content=request.baseline.as_text())

    def _create(self, request: EventRequest) -> str:
        search = request.order.as_query() if request.order else {"engine": "false"}
        query = as_options(request.rules) | search
        with bundled(request.sources) as file:
            event = self._server.fetch(
                Event, "POST", "/v1/events", params=query, files={"file": file}, headers=once()
            )
        self._observer.on_message(
            f"The server keeps this event. To add or correct a round: --update {event.id}"
        )
        return event.id

    def _update(self, request: EventRequest) -> None:
        if request.undo is not None:
            # By its number, so that a request which is sent again takes back no second edit.
            revision = self.history().undoes if request.undo == "last" else request.undo
            self._edit("POST", "/undo", {"revision": revision} if revision else {})
        if request.sources:
            self.edits.append(self.add(request.sources))
        if rules := as_options(request.rules):
            self._edit("PATCH", "", rules)
        if request.order:
            self._edit("POST", "/search", request.order.as_query())

    def _edit(self, method: str, part: str, query: _Query | None = None, **body: object) -> None:
        self.edits.append(self._send(method, part, query or {}, **body))

    def _send(self, method: str, part: str, query: _Query, **body: object) -> Edit:
        query = {**query, "preview": "true"} if self._request.is_preview else query
        return self._server.fetch(Edit, method, self._path + part, params=query, **body)

    def add(self, sources: Sequence[Source]) -> Edit:
        query = {"replace": self._request.replace.value}
        with bundled(sources) as file:
            return self._send("POST", "/games", query, files={"file": file})

    def advance(self) -> bool:
        event = self._server.fetch(Event, "GET", self._path)
        before, self._seen = self._seen, (event.revision, event.status, event.pending_games)
        return before != self._seen

    def history(self) -> History:
        return self._server.fetch(History, "GET", f"{self._path}/history", params={"limit": 200})

    def overrides(self) -> list[Override]:
        return read_overrides(self._server.send("GET", f"{self._path}/overrides"))

    def report(self) -> EventReport:
        return self._server.fetch(EventReport, "GET", f"{self._path}/report")

    def wait(self) -> None:
        while (event := self._server.fetch(Event, "GET", self._path)).status != "done":
            done = event.games - event.pending_games, event.positions - event.pending_positions
            self._observer.on_progress(Progress(*done, event.games, event.positions))
            self._observer.on_stall(event.stalled)
            if event.status == "updating" and event.stalled:
                # This raises if the update has failed, and not if it only lacks an aggregator.
                self.report()
            time.sleep(POLL_SECONDS)

    def screening(self) -> Screening:
        def attempt() -> Screening | None:
            with self._server.request("GET", f"{self._path}/screening") as response:
                is_ready = response.status_code == HTTPStatus.OK
                return Screening.model_validate_json(response.read()) if is_ready else None

        while not (screening := self._server.patiently(attempt)):
            time.sleep(POLL_SECONDS)
        return screening


def _path(event_id: str) -> str:
    if not (event_id.isascii() and event_id.isalnum()):
        raise NotFoundError("There is no such event.")
    return f"/v1/events/{event_id}"
