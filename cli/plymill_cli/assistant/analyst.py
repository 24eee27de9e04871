"""Searching for an assistant, on this machine or on a server, within the time of one call."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

from plymill.client.client import Client, abandon
from plymill.engine.cpus import Placement
from plymill.local.analysis import local_run
from plymill.local.positions import analyse_position
from plymill.model.batch import Batch
from plymill.model.errors import DeadlineError
from plymill.model.game import Game
from plymill.model.position import PositionReport
from plymill.model.record import Record, status_as_read
from plymill.planning.order import Order, PositionOptions, position_request
from plymill.settings import Settings

PATIENCE_SECONDS = 10
NOTE_SECONDS = 1.0
OUT_OF_TIME = "Time ran out. What was searched is kept, so the same call goes on from there."


@dataclass(slots=True)
class Call:
    """One call of a tool. Its `tell` passes a remark on, and raises if the call is cancelled."""

    deadline: float
    tell: Callable[[str], None]
    _noted: float = field(default_factory=time.monotonic)

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    def go_on(self, positions_done: float) -> None:
        if not self.seconds_left:
            raise DeadlineError(OUT_OF_TIME)
        if time.monotonic() - self._noted >= NOTE_SECONDS:
            self._noted = time.monotonic()
            self.tell(f"Searched {positions_done:,.0f} positions.")


class LocalAnalyst:
    def __init__(self, settings: Settings, placement: Placement) -> None:
        self._settings = settings
        self._placement = placement
        self._engines = threading.Lock()

    def records(self, games: Sequence[Game], order: Order, call: Call) -> Iterator[Record]:
        with self._turn(call), local_run(order, self._settings, self._placement) as run:
            for report in run.reports(games, lambda now: call.go_on(now.positions_done)):
                yield report.record

    def position(self, fen: str | None, options: PositionOptions, call: Call) -> PositionReport:
        with self._turn(call):
            return analyse_position(position_request(fen, options), self._settings)

    @contextmanager
    def _turn(self, call: Call) -> Iterator[None]:
        """Let calls take turns, so that many at once start no more engines than one does."""
        if not self._engines.acquire(timeout=call.seconds_left):
            raise DeadlineError("The engines are busy with other calls. Try again.")
        try:
            yield
        finally:
            self._engines.release()


class RemoteAnalyst:
    def __init__(self, server: str, api_key: str | None) -> None:
        self._client = Client(server, api_key, patience=PATIENCE_SECONDS)

    def close(self) -> None:
        self._client.close()

    def records(self, games: Sequence[Game], order: Order, call: Call) -> Iterator[Record]:
        unscored = (Record.unscored(game, 0, status_as_read(game)) for game in games)
        upload = "\n".join(record.model_dump_json() for record in unscored).encode()
        if len(games) == 1:
            yield self._client.analyse_game(upload, timeout=call.seconds_left, **asdict(order))
            return
        batch = self._client.submit(upload, name="assistant", **asdict(order))

        def watch(now: Batch) -> None:
            if not call.seconds_left and now.stalled:
                raise DeadlineError(now.stalled)
            call.go_on(now.positions.total - now.positions.pending)

        try:
            yield from self._client.results(batch, on_progress=watch)
        except BaseException:
            abandon(self._client, batch)
            raise

    def position(self, fen: str | None, options: PositionOptions, call: Call) -> PositionReport:
        return self._client.analyse_position(fen, timeout=call.seconds_left, **options)


Analyst = LocalAnalyst | RemoteAnalyst
