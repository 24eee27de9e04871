"""Making an event's report on a server, which keeps the event for its later rounds."""

from contextlib import closing

from plymill.client.connection import Connection
from plymill.client.events import RemoteEvent
from plymill.events.choices import Replace
from plymill.events.difference import difference
from plymill.events.summary import Event
from plymill.model.batch import Progress
from plymill.settings import Settings
from plymill_cli.event.job import EventJob
from plymill_cli.event.output import EventOutput
from plymill_cli.inputs import open_sources
from plymill_cli.messages import say
from plymill_cli.progress import StallNotice, show_progress


def run_remotely(
    job: EventJob, out: EventOutput, settings: Settings, event_id: str | None, replaced: Replace
) -> int:
    """Return the exit status."""
    with closing(Connection(settings.server or "", settings.api_key)) as server:
        earlier, sources = job.earlier, open_sources(job.files)
        if event_id:
            event = RemoteEvent(server, event_id)
            earlier = earlier or event.report()
            edit = event.add_games(sources, replaced)
            say(f"Games that are new or changed, and so are searched: {edit.queued_games:,}.")
            event.change_rules(job.rules)
        else:
            event = RemoteEvent.create(server, sources, job.rules, job.order)
            say(f"The server keeps this event. To add or correct a round: --update {event.id}")
        if job.overrides is not None:
            event.put_overrides(job.overrides)
        if job.baseline:
            event.put_baseline(job.baseline)
        report = event.report()
        out.begin(report, event.overrides())
        if earlier:
            out.changes(difference(earlier, report))
        if report.search:
            _wait_for(event)
            report = event.report()
        return out.finish(report, event.screening() if job.screen else None)


def _wait_for(event: RemoteEvent) -> None:
    stall = StallNotice()

    def watch(now: Event) -> None:
        done = now.games - now.pending_games, now.positions - now.pending_positions
        meter.update(Progress(*done, now.games, now.positions))
        stall.update(now.stalled)

    with show_progress() as meter:
        event.wait(watch)
