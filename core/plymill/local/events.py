"""An event on this machine. Nothing is kept of it but the cache of its searches."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from plymill.events.build import build_report
from plymill.events.entries import Entry, within_limit
from plymill.events.inputs import Inputs
from plymill.events.overrides import Override
from plymill.events.play import Play, estimates_of, with_estimates
from plymill.events.report import EventReport
from plymill.events.screening.report import Screening
from plymill.events.screening.screen import screen_event
from plymill.local.protocol import EventRequest
from plymill.model.game import Game
from plymill.model.record import Record
from plymill.planning.order import Order
from plymill.reading.limits import Limits
from plymill.reading.read import read_sources
from plymill.settings import load


class LocalEvent:
    earlier: EventReport | None = None

    def __init__(
        self, request: EventRequest, search: Callable[[Iterable[Game], Order], Iterable[Record]]
    ) -> None:
        self._request = request
        self._search = search
        self._entries: list[Entry] = []
        self._to_search: dict[int, Game] = {}
        self._records: dict[int, Record] = {}
        for index, game in enumerate(within_limit(read_sources(request.sources, load(Limits)))):
            self._entries.append(Entry.of(game))
            if request.order and self._entries[-1].has_play:
                self._to_search[index] = replace(game, analysis=None, annotations=None)
        self._inputs = Inputs(self._entries, request.rules, self.overrides())
        plays: dict[int, Play] | None = {} if request.order else None
        self._report = build_report(self._inputs, plays)

    def report(self) -> EventReport:
        return self._report

    def overrides(self) -> Sequence[Override]:
        return self._request.overrides or ()

    def wait(self) -> None:
        if self._request.order and self._to_search:
            records = self._search(self._to_search.values(), self._request.order)
            self._records = dict(zip(self._to_search, records, strict=True))
        plays = {index: Play.of(record) for index, record in self._records.items()}
        report = build_report(self._inputs, plays)
        estimates = estimates_of(report, report.players, self._records.items())
        self._report = with_estimates(report, estimates)

    def screening(self) -> Screening:
        return screen_event(self._report, self._records, self._request.baseline)
