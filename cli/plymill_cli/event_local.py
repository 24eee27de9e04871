"""Making an event's report on this machine."""

import logging
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace

from plymill.events.build import build_report
from plymill.events.difference import difference
from plymill.events.entries import Entry, within_limit
from plymill.events.estimates import estimates_of, with_estimates
from plymill.events.play import Play
from plymill.events.screened import screen_event
from plymill.games.game import Game
from plymill.local import local_run
from plymill.order import Order
from plymill.record import Record
from plymill.search.cpus import Placement, place
from plymill.settings import Settings
from plymill_cli.event_job import EventJob
from plymill_cli.event_output import EventOutput
from plymill_cli.inputs import read_inputs
from plymill_cli.local_job import THREAD_SWITCH_SECONDS
from plymill_cli.messages import say
from plymill_cli.progress import show_progress


def run_locally(
    job: EventJob, out: EventOutput, settings: Settings, jobs: int | None, cpus: str
) -> int:
    """Return the exit status."""
    placement, overrides = place(jobs, cpus), job.overrides or ()
    entries: list[Entry] = []
    to_search: dict[int, Game] = {}
    for index, game in enumerate(within_limit(read_inputs(job.files))):
        entries.append(Entry.of(game))
        if job.order and entries[-1].has_play:
            to_search[index] = replace(game, analysis=None, annotations=None)
    report = build_report(entries, job.rules, overrides, {} if job.order else None)
    out.begin(report, overrides)
    if job.earlier:
        out.changes(difference(job.earlier, report))
    if not job.order:
        return out.finish(report, None)

    records = dict(_search(to_search, job.order, settings, placement)) if to_search else {}
    plays = {index: Play.of(record) for index, record in records.items()}
    report = build_report(entries, job.rules, overrides, plays)
    report = with_estimates(report, estimates_of(report, report.players, records.items()))
    return out.finish(report, screen_event(report, records, job.baseline) if job.screen else None)


def _search(
    games: Mapping[int, Game], order: Order, settings: Settings, placement: Placement
) -> Iterator[tuple[int, Record]]:
    logging.basicConfig(format="%(message)s")
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    try:
        with local_run(order, settings, placement) as run, show_progress() as meter:
            records = (report.record for report in run.reports(games.values(), meter.update))
            yield from zip(games, records, strict=True)
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from here: what was searched is in the cache.")
        raise
    say(meter.summary())
