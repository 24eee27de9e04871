"""An event on this machine. Nothing is kept of it but the cache of its searches."""

import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from math import inf

from plymill.events.build import build_report
from plymill.events.history import Edit, HeldBack, History, with_conflicts
from plymill.events.inputs import Inputs
from plymill.events.overrides import Override
from plymill.events.play import Play, estimates_of, with_estimates
from plymill.events.report import EventReport
from plymill.events.screening.baseline import shipped_baseline
from plymill.events.screening.report import Screening
from plymill.events.screening.screen import engine_of, lacking_games, screen_event
from plymill.events.uploads import read_upload, with_upload
from plymill.events.versions import Version
from plymill.local.protocol import EventRequest
from plymill.model.errors import InputError
from plymill.model.game import Game
from plymill.model.record import Record
from plymill.model.replay import game_of_record
from plymill.planning.order import Order, order_named
from plymill.reading.limits import Limits
from plymill.reading.read import Source
from plymill.settings import load

# While an event is followed, the search gives way to new results after about this long.
STEP_SECONDS = 10


class LocalEvent:
    def __init__(
        self, request: EventRequest, search: Callable[[Iterable[Game], Order], Generator[Record]]
    ) -> None:
        self._request = request
        self._search = search
        self._inputs = Inputs(rules=request.rules, overrides=request.overrides or ())
        self._games: list[Version] = []
        self._conflicts: list[HeldBack] = []
        self._searched: dict[Version, tuple[Record, Play]] = {}
        self._report: EventReport | None = None
        self.edits = [self.add(request.sources)]

    def add(self, sources: Sequence[Source]) -> Edit:
        with read_upload(sources, load(Limits)) as upload:
            self._inputs, found = with_upload(
                self._inputs, self._games, self._conflicts, upload, self._request.replace
            )
        self._games, self._conflicts, self._report = found.games, found.conflicts, None
        self._searched = {each: self._searched[each] for each in {*self._games} & {*self._searched}}
        return Edit(held_back=tuple(found.held_back))

    def report(self) -> EventReport:
        if self._report is None:
            plays = {index: play for index, (_, play) in self._by_index().items()}
            report = build_report(self._inputs, plays if self._request.order else None)
            report = with_conflicts(report, self._conflicts)
            if report.search and plays and not report.search.pending:
                estimates = estimates_of(report, plays, self._inputs.rules.rating_scale)
                report = with_estimates(report, estimates)
            self._report = report
        return self._report

    def overrides(self) -> Sequence[Override]:
        return self._inputs.overrides

    def history(self) -> History:
        raise InputError("Only a server keeps an event's history. Name it with --server.")

    def wait(self) -> None:
        self._search_until(inf)

    def advance(self) -> bool:
        return self._search_until(time.monotonic() + STEP_SECONDS)

    def screening(self) -> Screening:
        records = {index: record for index, (record, _) in self._by_index().items()}
        report, baseline = self.report(), self._request.baseline or shipped_baseline()
        engine = next(filter(None, map(engine_of, records.values())), None)
        if lacking := lacking_games(report, records, self._inputs.rules, baseline, engine):
            preset, _ = baseline.conditions.search
            games = (replace(game_of_record(records[index]), analysis=None) for index in lacking)
            with closing(self._search(games, order_named(preset))) as searched:
                records |= dict(zip(lacking, list(searched), strict=True))
        return screen_event(report, records, self._inputs.rules, baseline)

    def _search_until(self, deadline: float) -> bool:
        left = [each for each in self._games if each.entry.has_play and each not in self._searched]
        if not (left and self._request.order):
            return False
        # Only finished games count in the report, and the running ones never stop changing.
        left.sort(key=lambda each: not each.is_finished)
        games = (
            replace(each.load(), analysis=None, annotations=None) for each in left if each.load
        )
        self._report = None
        with closing(self._search(games, self._request.order)) as records:
            for version, record in zip(left, records, strict=True):
                self._searched[version] = record, Play.of(record)
                if time.monotonic() > deadline:
                    break
        return True

    def _by_index(self) -> dict[int, tuple[Record, Play]]:
        known = self._searched
        return {index: known[each] for index, each in enumerate(self._games) if each in known}
