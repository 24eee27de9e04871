"""Events on a server, which keeps each for its later rounds."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from http import HTTPStatus

from plymill.client.bundle import bundled
from plymill.client.connection import POLL_SECONDS, Connection, checked_id, deadline_in, given, once
from plymill.events.history import Edit, History
from plymill.events.report import Event, EventPage, EventReport
from plymill.events.screening.report import Screening
from plymill.model.errors import DeadlineError, NotFoundError
from plymill.reading.sources import Games, sources_of

Option = str | int | bool | None

log = logging.getLogger(__name__)


class Events:
    """An *event* is named by its `id`. *options* are those of the route, such as `preview=True`."""

    def __init__(self, server: Connection) -> None:
        self._server = server

    def create(self, files: Games, **options: Option) -> Event:
        """Make one event of PGNs, a TRF and a rating list. Its standings are ready at once."""
        with bundled(sources_of(files, log.info, log.warning)) as file:
            upload = {"params": given(**options), "files": {"file": file}, "headers": once()}
            return self._server.fetch(Event, "POST", "/v1/events", **upload)

    def get(self, event: str) -> Event:
        return self._server.fetch(Event, "GET", _path(event))

    def all(self) -> Iterator[Event]:
        """Yield your events, the newest first."""
        for page in self._server.pages(EventPage, "/v1/events"):
            yield from page.events

    def wait(self, event: str, *, timeout: float | None = None) -> Event:
        """Return the event once it is searched, or raise DeadlineError after *timeout* seconds."""
        deadline = deadline_in(timeout)
        while (now := self.get(event)).status != "done":
            if time.monotonic() >= deadline:
                raise DeadlineError(f"The event {event} goes on. {now.stalled or ''}".strip())
            time.sleep(POLL_SECONDS)
        return now

    def add(self, event: str, files: Games, **options: Option) -> Edit:
        """Add or correct games, a TRF or a rating list."""
        with bundled(sources_of(files, log.info, log.warning)) as file:
            return self._edit("POST", event, "/games", options, files={"file": file})

    def change(self, event: str, **options: Option) -> Edit:
        """Change the name or the rules."""
        return self._edit("PATCH", event, "", options)

    def search(self, event: str, **options: Option) -> Edit:
        """Search an event that was made without the engine, or search it in another way."""
        return self._edit("POST", event, "/search", options)

    def overrides(self, event: str) -> bytes:
        """Return the CSV of the overrides in force, with rows to fill in."""
        return self._server.send("GET", f"{_path(event)}/overrides")

    def set_overrides(self, event: str, csv: str | bytes, **options: Option) -> Edit:
        return self._edit("PUT", event, "/overrides", options, content=csv)

    def set_baseline(self, event: str, baseline: str) -> None:
        """Screen against what `plymill baseline` wrote or, with an empty text, plymill's own."""
        self._server.send("PUT", f"{_path(event)}/baseline", content=baseline)

    def changes(self, event: str, revision: int | None = None) -> Edit:
        """Return what an edit brought about, by default the latest."""
        return self._edit("GET", event, "/changes", {"revision": revision})

    def history(self, event: str) -> History:
        """Return the latest 200 edits."""
        return self._server.fetch(History, "GET", f"{_path(event)}/history", params={"limit": 200})

    def undo(self, event: str, revision: int | None = None, **options: Option) -> Edit:
        """Take back one edit, by default the latest that is in force."""
        # By its number, so that a request which is sent again takes back no second edit.
        revision = revision or self.history(event).undoes
        return self._edit("POST", event, "/undo", options | {"revision": revision})

    def report(self, event: str) -> EventReport:
        return self._server.fetch(EventReport, "GET", f"{_path(event)}/report")

    def download(self, event: str, format: str, **options: Option) -> bytes:
        """Return the report as a file, such as `html`, `csv` or `trf`."""
        query = given(format=format, **options)
        return self._server.send("GET", f"{_path(event)}/report", params=query)

    def screening(self, event: str, on_wait: Callable[[], None] = lambda: None) -> Screening:
        """Return the fair-play screening, once the search has ended. Until then, call *on_wait*."""

        def attempt() -> Screening | None:
            with self._server.request("GET", f"{_path(event)}/screening") as response:
                is_ready = response.status_code == HTTPStatus.OK
                return Screening.model_validate_json(response.read()) if is_ready else None

        while not (screening := self._server.patiently(attempt)):
            on_wait()
            time.sleep(POLL_SECONDS)
        return screening

    def delete(self, event: str) -> None:
        """Erase the event and its games, if they are still there."""
        with suppress(NotFoundError):
            self._server.send("DELETE", _path(event))

    def _edit(
        self, method: str, event: str, part: str, options: Mapping[str, Option], **body: object
    ) -> Edit:
        return self._server.fetch(
            Edit, method, _path(event) + part, params=given(**options), **body
        )


def _path(event: str) -> str:
    return f"/v1/events/{checked_id(event, 'event')}"
