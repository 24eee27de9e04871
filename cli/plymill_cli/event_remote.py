"""Making an event's report on a server, which keeps the event for its later rounds."""

import time
import uuid
from contextlib import closing
from http import HTTPStatus

from plymill.bundle import bundled
from plymill.client import POLL_SECONDS
from plymill.connection import Connection
from plymill.errors import NotFoundError
from plymill.events.choices import Replace
from plymill.events.difference import difference
from plymill.events.overrides import read_overrides, write_overrides
from plymill.events.report import EventReport
from plymill.events.rules import Rules
from plymill.events.summary import Edit, Event
from plymill.progress import Progress
from plymill.screening.report import Screening
from plymill.settings import Settings
from plymill_cli.event_job import EventJob
from plymill_cli.event_output import EventOutput
from plymill_cli.inputs import open_sources
from plymill_cli.messages import say
from plymill_cli.progress import show_progress


def run_remotely(
    job: EventJob, out: EventOutput, settings: Settings, event_id: str | None, replaced: Replace
) -> int:
    """Return the exit status."""
    with closing(Connection(settings.server or "", settings.api_key)) as server:
        earlier = job.earlier
        if event_id:
            event = _Remote(server, event_id)
            earlier = earlier or event.report()
            event.add(job, replaced)
        else:
            event = _Remote(server, _create(server, job))
        if job.overrides is not None:
            event.send("PUT", "/overrides", write_overrides(job.overrides))
        if job.baseline:
            event.send("PUT", "/baseline", job.baseline.as_text())
        report = event.report()
        out.begin(report, read_overrides(event.send("GET", "/overrides")))
        if earlier:
            out.changes(difference(earlier, report))
        if report.search:
            event.wait()
            report = event.report()
        return out.finish(report, event.screening() if job.screen else None)


def _create(server: Connection, job: EventJob) -> str:
    query = _query(job.rules) | (job.order.as_query() if job.order else {"engine": "false"})
    once = {"Idempotency-Key": str(uuid.uuid4())}
    with bundled(open_sources(job.files)) as file:
        files = {"file": file}
        event = server.fetch(Event, "POST", "/v1/events", params=query, files=files, headers=once)
    say(f"The server keeps this event. To add or correct a round: --update {event.id}")
    return event.id


def _query(rules: Rules) -> dict[str, str]:
    given = {
        "name": rules.name,
        "tiebreaks": ",".join(rules.tiebreaks),
        "system": rules.system,
        "time_control": rules.time_control,
    }
    return {name: str(value) for name, value in given.items() if value}


class _Remote:
    def __init__(self, server: Connection, event_id: str) -> None:
        if not (event_id.isascii() and event_id.isalnum()):
            raise NotFoundError("There is no such event.")
        self._server = server
        self._path = f"/v1/events/{event_id}"

    def add(self, job: EventJob, replaced: Replace) -> None:
        path, query = f"{self._path}/games", {"replace": replaced.value}
        with bundled(open_sources(job.files)) as file:
            edit = self._server.fetch(Edit, "POST", path, params=query, files={"file": file})
        say(f"Games that are new or changed, and so are searched: {edit.queued_games:,}.")
        if rules := _query(job.rules):
            self._server.fetch(Edit, "PATCH", self._path, params=rules)

    def report(self) -> EventReport:
        return self._server.fetch(EventReport, "GET", f"{self._path}/report")

    def send(self, method: str, part: str, text: str | None = None) -> bytes:
        def attempt() -> bytes:
            with self._server.request(method, self._path + part, content=text) as response:
                return response.read()

        return self._server.patiently(attempt)

    def wait(self) -> None:
        stall = None
        with show_progress() as meter:
            while (event := self._server.fetch(Event, "GET", self._path)).status != "done":
                done = (
                    event.games - event.pending_games,
                    event.positions - event.pending_positions,
                )
                meter.update(Progress(*done, event.games, event.positions))
                if event.stalled != stall:
                    stall = event.stalled
                    say(f"Waiting: {stall}" if stall else "The cluster is at work again.")
                time.sleep(POLL_SECONDS)

    def screening(self) -> Screening:
        def attempt() -> Screening | None:
            with self._server.request("GET", f"{self._path}/screening") as response:
                is_ready = response.status_code == HTTPStatus.OK
                return Screening.model_validate_json(response.read()) if is_ready else None

        while not (screening := self._server.patiently(attempt)):
            time.sleep(POLL_SECONDS)
        return screening
