"""An event that a server keeps."""

import time
from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import Self

from plymill.client.bundle import bundled
from plymill.client.connection import POLL_SECONDS, Connection, once
from plymill.events.choices import Replace
from plymill.events.overrides import Override, read_overrides
from plymill.events.report import EventReport
from plymill.events.rules import Rules
from plymill.events.screening.baseline import Baseline
from plymill.events.screening.report import Screening
from plymill.events.summary import Edit, Event
from plymill.model.errors import NotFoundError
from plymill.planning.order import Order
from plymill.reading.read import Source
from plymill.render.event.formats import write_overrides


class RemoteEvent:
    def __init__(self, server: Connection, event_id: str) -> None:
        if not (event_id.isascii() and event_id.isalnum()):
            raise NotFoundError("There is no such event.")
        self.id = event_id
        self._server = server
        self._path = f"/v1/events/{event_id}"

    @classmethod
    def create(
        cls, server: Connection, sources: Sequence[Source], rules: Rules, order: Order | None
    ) -> Self:
        """With no *order*, the engine is left out."""
        query = _query(rules) | (order.as_query() if order else {"engine": "false"})
        with bundled(sources) as file:
            request = {"params": query, "files": {"file": file}, "headers": once()}
            return cls(server, server.fetch(Event, "POST", "/v1/events", **request).id)

    def add_games(self, sources: Sequence[Source], replaced: Replace) -> Edit:
        path, query = f"{self._path}/games", {"replace": replaced.value}
        with bundled(sources) as file:
            return self._server.fetch(Edit, "POST", path, params=query, files={"file": file})

    def change_rules(self, rules: Rules) -> None:
        if query := _query(rules):
            self._server.fetch(Edit, "PATCH", self._path, params=query)

    def overrides(self) -> list[Override]:
        return read_overrides(self._server.send("GET", f"{self._path}/overrides"))

    def put_overrides(self, overrides: list[Override]) -> None:
        self._server.send("PUT", f"{self._path}/overrides", content=write_overrides(overrides))

    def put_baseline(self, baseline: Baseline) -> None:
        self._server.send("PUT", f"{self._path}/baseline", content=baseline.as_text())

    def report(self) -> EventReport:
        return self._server.fetch(EventReport, "GET", f"{self._path}/report")

    def wait(self, on_poll: Callable[[Event], None]) -> None:
        while (event := self._server.fetch(Event, "GET", self._path)).status != "done":
            on_poll(event)
            time.sleep(POLL_SECONDS)

    def screening(self) -> Screening:
        def attempt() -> Screening | None:
            with self._server.request("GET", f"{self._path}/screening") as response:
                is_ready = response.status_code == HTTPStatus.OK
                return Screening.model_validate_json(response.read()) if is_ready else None

        while not (screening := self._server.patiently(attempt)):
            time.sleep(POLL_SECONDS)
        return screening


def _query(rules: Rules) -> dict[str, str]:
    given = {
        "name": rules.name,
        "tiebreaks": ",".join(rules.tiebreaks),
        "system": rules.system,
        "time_control": rules.time_control,
    }
    return {name: str(value) for name, value in given.items() if value}
