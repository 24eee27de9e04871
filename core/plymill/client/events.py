"""An event on a server, which keeps it for its later rounds."""

import time
from http import HTTPStatus

from plymill.client.bundle import bundled
from plymill.client.connection import POLL_SECONDS, Connection, once
from plymill.events.overrides import Override, read_overrides
from plymill.events.report import Edit, Event, EventReport
from plymill.events.rules import Rules
from plymill.events.screening.report import Screening
from plymill.local.protocol import EventRequest, Observer
from plymill.model.batch import Progress
from plymill.model.errors import NotFoundError
from plymill.render.event.formats import write_overrides


class ServerEvent:
    earlier: EventReport | None = None

    def __init__(self, server: Connection, request: EventRequest, observer: Observer) -> None:
        """Make the event on the server, or update the one that *request* names."""
        self._server = server
        self._observer = observer
        self._path = _path(request.event_id or self._create(request))
        if request.event_id:
            self._update(request)
        if request.overrides is not None:
            content = write_overrides(request.overrides)
            server.send("PUT", f"{self._path}/overrides", content=content)
        if request.baseline:
            server.send("PUT", f"{self._path}/baseline", content=request.baseline.as_text())

    def _create(self, request: EventRequest) -> str:
        search = request.order.as_query() if request.order else {"engine": "false"}
        query = _query(request.rules) | search
        with bundled(request.sources) as file:
            event = self._server.fetch(
                Event, "POST", "/v1/events", params=query, files={"file": file}, headers=once()
            )
        self._observer.on_message(
            f"The server keeps this event. To add or correct a round: --update {event.id}"
        )
        return event.id

    def _update(self, request: EventRequest) -> None:
        self.earlier = self.report()
        path, query = f"{self._path}/games", {"replace": request.replace.value}
        with bundled(request.sources) as file:
            edit = self._server.fetch(Edit, "POST", path, params=query, files={"file": file})
        self._observer.on_message(
            f"Games that are new or changed, and so are searched: {edit.queued_games:,}."
        )
        if rules := _query(request.rules):
            self._server.fetch(Edit, "PATCH", self._path, params=rules)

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


def _query(rules: Rules) -> dict[str, str]:
    given = {
        "name": rules.name,
        "tiebreaks": ",".join(rules.tiebreaks),
        "system": rules.system,
        "time_control": rules.time_control,
    }
    return {name: str(value) for name, value in given.items() if value}
