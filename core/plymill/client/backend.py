"""A server as a `Backend`."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial

from plymill.client.bundle import base_name
from plymill.client.client import Client
from plymill.client.connection import POLL_SECONDS
from plymill.local.protocol import EventRequest, Observer, OpenEvent, Run
from plymill.model.batch import MAX_NAME_CHARACTERS, Batch, Progress
from plymill.model.choices import Format
from plymill.model.errors import DeadlineError, EngineError, PlymillError, UnavailableError
from plymill.model.game import Game
from plymill.model.openings import BuildRequest, SetSummary
from plymill.model.position import PositionReport, PositionRequest
from plymill.model.record import Record, Report, status_as_read
from plymill.planning.order import Order
from plymill.puzzles.solving import Solution, found_in, solving
from plymill.reading.read import Source

POSITIONS_AT_ONCE = 8


class ServerBackend(Client):
    """What the commands need beyond the exported `Client`, and which is not promised."""

    @contextmanager
    def analyse(
        self, sources: Sequence[Source], name: str, order: Order, observer: Observer
    ) -> Iterator[Run]:
        batch = self.submit(sources, name=base_name(name)[:MAX_NAME_CHARACTERS], **asdict(order))
        try:
            yield Run(self._reports(batch, observer), partial(self.download, batch, Format.PGN))
        except UnavailableError:
            observer.on_message(f"The server has these games as the batch {batch.id}.")
            raise
        except BaseException:
            # Nobody would fetch the results, and the owner's next batch would wait behind it.
            if self._abandon(batch):
                observer.on_message(f"Cancelled what was left of the batch {batch.id}.")
                with suppress(PlymillError):
                    if unread := self.batch(batch).unread:
                        observer.on_message(unread.describe())
            raise
        observer.on_done()

    def review(self, games: Sequence[Game], order: Order, observer: Observer) -> Iterator[Record]:
        unscored = (Record.unscored(game, 0, status_as_read(game)) for game in games)
        upload = "\n".join(record.model_dump_json() for record in unscored).encode()
        if len(games) == 1:
            yield self.analyse_game(upload, timeout=observer.seconds_left, **asdict(order))
            return
        batch = self.submit(upload, name="assistant", **asdict(order))
        try:
            yield from (report.record for report in self._reports(batch, observer))
        except BaseException:
            self._abandon(batch)
            raise

    def position(self, request: PositionRequest, observer: Observer) -> PositionReport:
        report = self._position(request, observer.deadline, observer.on_stall)
        if report.error:
            raise EngineError(report.error.message)
        return report

    def solve(self, positions: Sequence[Game], observer: Observer) -> Iterator[Solution]:
        pool, total = ThreadPoolExecutor(POSITIONS_AT_ONCE), len(positions)
        try:
            solutions = pool.map(partial(self._solution, observer=observer), positions)
            for done, solution in enumerate(solutions, 1):
                observer.on_progress(Progress(done, done, total, total))
                yield solution
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _solution(self, start: Game, observer: Observer) -> Solution:
        inquiry = solving(start)
        try:
            question = next(inquiry)
            while True:
                report = self.position(question.request(), observer)
                self._try_briefly("DELETE", f"/v1/positions/{report.id}")
                question = inquiry.send(found_in(report))
        except StopIteration as end:
            solution: Solution = end.value
            return solution

    def open_event(self, request: EventRequest, observer: Observer) -> OpenEvent:
        # Events are slow to import, and nothing else here needs them.
        from plymill.client.open_event import ServerEvent

        return ServerEvent(self.events, request, observer)

    def build_openings(self, name: str, request: BuildRequest, observer: Observer) -> SetSummary:
        """Start the build, or join it if it is under way, and return once it has ended."""
        try:
            summary = self.openings.build(name, **request.model_dump())
            while build := summary.build:
                done, total = build.searched, build.positions
                observer.on_stall(build.stalled)
                observer.on_progress(Progress(done, done, total, total))
                time.sleep(POLL_SECONDS)
                summary = self.openings.get(name)
        except KeyboardInterrupt:
            observer.on_message(
                "Stopped. The server goes on building. `plymill openings remove` stops that."
            )
            raise
        if summary.error:
            raise EngineError(f"{summary.error} The same command searches what is left.")
        return summary

    def store_openings(self, name: str, packed: bytes) -> SetSummary:
        return self.openings.upload(name, packed)

    def export_openings(self, name: str) -> bytes:
        return self.openings.export(name)

    def list_openings(self) -> list[SetSummary]:
        return self.openings.all()

    def remove_openings(self, name: str) -> None:
        self.openings.delete(name)

    def _reports(self, batch: Batch, observer: Observer) -> Iterator[Report]:
        """Yield the batch's reports, as a download has them even if someone else cancels it."""

        def follow(now: Batch) -> None:
            nonlocal batch
            batch = now
            if now.stalled and not observer.seconds_left:
                raise DeadlineError(now.stalled)
            observer.on_stall(now.stalled)
            observer.on_progress(_progress(now))

        yield from map(Report, self.results(batch, on_progress=follow))
        if batch.unread:
            observer.on_message(f"The batch {batch.id} was cancelled. {batch.unread.describe()}")


def _progress(batch: Batch) -> Progress:
    games, positions = batch.games, batch.positions
    totals = (None, None) if batch.status == "reading" else (games.total, positions.total)
    return Progress(games.total - games.pending, positions.total - positions.pending, *totals)
