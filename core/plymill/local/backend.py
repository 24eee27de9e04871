"""This machine as a `Backend`."""

import threading
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from plymill.engine.cpus import Placement
from plymill.engine.tablebase import open_tables, probe
from plymill.local import openings
from plymill.local.protocol import EventRequest, Observer, OpenEvent, Run
from plymill.local.runner import Inquiries, Job, LastPositions, Result, WholeGames, run
from plymill.model.errors import DeadlineError, InputError
from plymill.model.game import Game
from plymill.model.openings import BuildRequest, SetSummary
from plymill.model.position import PositionReport, PositionRequest
from plymill.model.record import Record, Report
from plymill.model.replay import final_board
from plymill.planning.opening_file import checked_set
from plymill.planning.opening_positions import as_game
from plymill.planning.opening_set import Origin, pack_set
from plymill.planning.order import Order
from plymill.planning.position import describe, game_over, preset_for
from plymill.planning.presets import choose_preset
from plymill.puzzles.solving import Solution, solving
from plymill.reading.limits import Limits
from plymill.reading.position import game_asked_for
from plymill.reading.read import Source, read_sources
from plymill.settings import Settings, load

ONE_ENGINE = Placement(1, ())


class LocalBackend:
    def __init__(self, settings: Settings, placement: Placement = ONE_ENGINE) -> None:
        self._settings = settings
        self._placement = placement
        self._engines = threading.Lock()

    @contextmanager
    def analyse(
        self, sources: Sequence[Source], name: str, order: Order, observer: Observer
    ) -> Iterator[Run]:
        with self._reports(read_sources(sources, load(Limits)), order, observer) as reports:
            yield Run(reports)

    def review(self, games: Iterable[Game], order: Order, observer: Observer) -> Generator[Record]:
        with self._reports(games, order, observer) as reports:
            yield from (report.record for report in reports)

    def position(self, request: PositionRequest, observer: Observer) -> PositionReport:
        game, preset = game_asked_for(request, load(Limits), _no_stored_game), preset_for(request)
        if folders := self._settings.syzygy:
            # A mistyped folder stops the command before the search.
            open_tables(folders).close()
        answer = None
        if not game_over(final_board(game)):
            with self._turn(observer):
                [answer] = run(LastPositions(preset), [game], self._settings, ONE_ENGINE)
        return describe(game, preset, answer, partial(probe, folders=folders))

    def solve(self, positions: Sequence[Game], observer: Observer) -> Iterator[Solution]:
        with self._running(Inquiries(solving), positions, observer) as solutions:
            yield from solutions

    def open_event(self, request: EventRequest, observer: Observer) -> OpenEvent:
        # Events are slow to import, and nothing else here needs them.
        from plymill.local.events import LocalEvent

        return LocalEvent(request, partial(self.review, observer=observer))

    def build_openings(self, name: str, request: BuildRequest, observer: Observer) -> SetSummary:
        preset = choose_preset(depth=request.depth, lines=request.lines)
        # A folder that cannot be written to must show now, and not after hours.
        openings.check_writable(self._settings, name)
        games = map(as_game, request.positions)
        with self._running(LastPositions(preset), games, observer) as results:
            answers = list(results)
        found = {epd: each.found for epd, each in zip(request.positions, answers, strict=True)}
        packed = pack_set(Origin(answers[0].engine, preset.name), found)
        return openings.store(self._settings, name, packed)

    def store_openings(self, name: str, packed: bytes) -> SetSummary:
        return openings.store(self._settings, name, checked_set(packed))

    def export_openings(self, name: str) -> bytes:
        return openings.export(self._settings, name)

    def list_openings(self) -> list[SetSummary]:
        return openings.summaries(self._settings)

    def remove_openings(self, name: str) -> None:
        openings.remove(self._settings, name)

    @contextmanager
    def _reports(
        self, games: Iterable[Game], order: Order, observer: Observer
    ) -> Iterator[Iterator[Report]]:
        stored = None if order.openings is None else openings.load(self._settings, order.openings)
        job = WholeGames(order.chosen_preset(), order.chosen_model(), stored)
        games = (game.on_scale(order.rating_scale) for game in games)
        with self._running(job, games, observer) as reports:
            yield reports
        observer.on_done()

    @contextmanager
    def _running(
        self, job: Job[Result], games: Iterable[Game], observer: Observer
    ) -> Iterator[Iterator[Result]]:
        results = run(job, games, self._settings, self._placement, observer.on_progress)
        try:
            with self._turn(observer), closing(results):
                yield results
        except KeyboardInterrupt:
            observer.on_message(
                "Stopped. The same command goes on from here: what was searched is in the cache."
            )
            raise

    @contextmanager
    def _turn(self, observer: Observer) -> Iterator[None]:
        """Let threads take turns, so that many calls at once start no more engines than one."""
        if not self._engines.acquire(timeout=min(observer.seconds_left, threading.TIMEOUT_MAX)):
            raise DeadlineError("The engines are busy with other calls. Try again.")
        try:
            yield
        finally:
            self._engines.release()


def _no_stored_game(_: str) -> Game:
    raise InputError("Games are stored on a server. Name it with --server.")
