"""Doing a job on a cluster."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict

from plymill.client.bundle import base_name
from plymill.client.client import Client, abandon
from plymill.model.batch import MAX_NAME_CHARACTERS, Batch, Progress
from plymill.model.choices import Format
from plymill.model.errors import PlymillError, UnavailableError
from plymill.model.record import Record, Report
from plymill_cli.analysis.job import Job
from plymill_cli.inputs import open_sources
from plymill_cli.messages import say
from plymill_cli.outcome import Outcome
from plymill_cli.output import write_reports, write_text
from plymill_cli.progress import Meter, StallNotice, show_progress


def run_remotely(job: Job, client: Client) -> int:
    """Return the exit status."""
    batch = _submit(job, client)
    try:
        with show_progress() as meter:
            records = _records(client, batch, _watcher(meter))
            if job.format == Format.PGN:
                status = _write_annotated(job, client, batch.id, records)
            else:
                reports = map(Report, records)
                status = write_reports(reports, job.format, job.output, per_move=job.per_move)
    except UnavailableError:
        say(f"The server has these games as the batch {batch.id}.")
        raise
    except BaseException:
        # Nobody would fetch the results, and the sender's next batch would wait behind this one.
        if abandon(client, batch):
            say(f"Cancelled what was left of the batch {batch.id}.")
            with suppress(PlymillError):
                if unread := client.batch(batch).unread:
                    say(unread.describe())
        raise
    say(meter.summary())
    return status


def _records(client: Client, batch: Batch, watch: Callable[[Batch], None]) -> Iterator[Record]:
    """Yield the batch's records, as a download has them even if someone else cancels it."""
    latest = batch

    def note(now: Batch) -> None:
        nonlocal latest
        latest = now
        watch(now)

    yield from client.results(batch, on_progress=note)
    if latest.unread:
        say(f"The batch {batch.id} was cancelled. {latest.unread.describe()}")


def _submit(job: Job, client: Client) -> Batch:
    name = base_name(str(job.files[0]))[:MAX_NAME_CHARACTERS]
    return client.submit(open_sources(job.files), name=name, **asdict(job.order))


def _watcher(meter: Meter) -> Callable[[Batch], None]:
    stall = StallNotice()

    def watch(batch: Batch) -> None:
        stall.update(batch.stalled)
        meter.update(_progress(batch))

    return watch


def _progress(batch: Batch) -> Progress:
    games, positions = batch.games, batch.positions
    totals = (None, None) if batch.status == "reading" else (games.total, positions.total)
    return Progress(games.total - games.pending, positions.total - positions.pending, *totals)


def _write_annotated(job: Job, client: Client, batch_id: str, records: Iterator[Record]) -> int:
    """Let the server write the PGN: it has the user's comments, which records leave out."""
    outcome = Outcome(names_faults=True)
    for record in records:
        outcome.add(record)
    write_text(client.download(batch_id, Format.PGN), job.output)
    return outcome.finish()
