"""Making an event's report on this machine."""

from collections.abc import Mapping
from dataclasses import replace

from plymill.engine.cpus import Placement, place
from plymill.events.build import build_report
from plymill.events.difference import difference
from plymill.events.entries import Entry, within_limit
from plymill.events.estimates import estimates_of, with_estimates
from plymill.events.play import Play
from plymill.events.screened import screen_event
from plymill.model.game import Game
from plymill.model.record import Record
from plymill.planning.order import Order
from plymill.settings import Settings
from plymill_cli.analysis.local import searching
from plymill_cli.event.job import EventJob
from plymill_cli.event.output import EventOutput
from plymill_cli.inputs import read_inputs


def run_locally(job: EventJob, out: EventOutput, settings: Settings, jobs: int | None) -> int:
    """Return the exit status."""
    placement, overrides = place(jobs, settings.cpus), job.overrides or ()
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

    records = _search(to_search, job.order, settings, placement) if to_search else {}
    plays = {index: Play.of(record) for index, record in records.items()}
    report = build_report(entries, job.rules, overrides, plays)
    report = with_estimates(report, estimates_of(report, report.players, records.items()))
    return out.finish(report, screen_event(report, records, job.baseline) if job.screen else None)


def _search(
    games: Mapping[int, Game], order: Order, settings: Settings, placement: Placement
) -> dict[int, Record]:
    with searching(games.values(), order, settings, placement) as reports:
        return {index: report.record for index, report in zip(games, reports, strict=True)}
