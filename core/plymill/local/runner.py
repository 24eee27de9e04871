"""The local runner: games in, reports out in the same order, on this machine's cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from typing import Protocol

from plymill.engine.pool import SlotPool
from plymill.local.read_ahead import ReadAhead
from plymill.model.batch import Progress
from plymill.model.choices import ModelName
from plymill.model.errors import EngineError
from plymill.model.game import Game, position_count
from plymill.model.record import Record, Report, status_as_read
from plymill.planning.openings.opening_set import OpeningSet
from plymill.planning.planner import Assignment, Searched, conclude, plan
from plymill.planning.presets import Preset
from plymill.planning.unit import Findings, failure_notice
from plymill.scoring.score import score

# Enough units wait that no slot idles while a pass is planned.
UNITS_PER_SLOT = 4
# Bounds the finished reports that wait in memory behind one slow game.
OPEN_GAMES_PER_SLOT = 64


class UnitCache(Protocol):
    def get(self, key: str) -> Findings | None: ...

    def put(self, key: str, findings: Findings) -> None: ...


@dataclass(slots=True)
class _OpenGame:
    index: int
    game: Game
    searched: list[Searched] = field(default_factory=list)
    units_awaited: int = 0
    #: The share of the game's work that is done, and what each unit of this pass adds to it.
    share_done: float = 0.0
    share_per_unit: float = 0.0
    needed_engine: bool = False
    record: Record | None = None


class LocalRun:
    """Threads only drive engines and read input. All else happens in the thread that iterates."""

    def __init__(
        self,
        pool: SlotPool,
        cache: UnitCache,
        preset: Preset,
        model: ModelName,
        openings: OpeningSet | None = None,
    ) -> None:
        self._pool = pool
        self._cache = cache
        self._preset = preset
        self._model = model
        self._openings = openings
        self._open: deque[_OpenGame] = deque()
        self._reported = 0
        self._positions_done = 0.0
        self._positions_cached = 0.0
        #: For each unit in the works, the games that need it.
        self._awaited: dict[str, list[tuple[_OpenGame, Assignment]]] = {}
        self._events: SimpleQueue[tuple[str, Findings | Exception] | None] = SimpleQueue()

    def reports(
        self, games: Iterable[Game], on_progress: Callable[[Progress], None] = lambda _: None
    ) -> Iterator[Report]:
        with closing(ReadAhead(games, lambda: self._events.put(None))) as source:
            while self._open or not source.is_spent():
                if self._has_room() and (game := source.take()):
                    self._admit(game)
                elif event := self._events.get():
                    self._deliver(*event)
                while self._open and (record := self._open[0].record):
                    self._reported += 1
                    yield Report(record, self._open.popleft().game.annotations)
                on_progress(self._progress(source))
            if source.error:
                raise source.error

    def _progress(self, source: ReadAhead) -> Progress:
        games, positions = (source.games, source.positions) if source.is_complete else (None, None)
        return Progress(
            self._reported, self._positions_done, games, positions, self._positions_cached
        )

    def _has_room(self) -> bool:
        return (
            len(self._awaited) < UNITS_PER_SLOT * self._pool.size
            and len(self._open) < OPEN_GAMES_PER_SLOT * self._pool.size
        )

    def _admit(self, game: Game) -> None:
        entry = _OpenGame(self._reported + len(self._open), game)
        self._open.append(entry)
        status = status_as_read(game)
        if status == "pending":
            self._advance(entry)
        else:
            entry.record = Record.unscored(game, entry.index, status)

    def _advance(self, entry: _OpenGame) -> None:
        """Plan passes until one needs the engine, or the game is done."""
        while assignments := plan(entry.game, self._preset, entry.searched, self._openings):
            passes_left = len(self._preset.stages) - assignments[0].pass_number
            entry.share_per_unit = (1 - entry.share_done) / passes_left / len(assignments)
            entry.units_awaited = len(assignments)
            for assignment in assignments:
                self._request(entry, assignment)
            if entry.units_awaited:
                return
        engine = self._pool.identity
        analysis = conclude(entry.game, self._preset, engine, entry.searched, self._openings)
        self._finish(entry, score(entry.game, analysis, entry.index, self._model))

    def _request(self, entry: _OpenGame, assignment: Assignment) -> None:
        key = assignment.unit.key(self._pool.identity)
        if key in self._awaited:
            self._awaited[key].append((entry, assignment))
        elif findings := self._cache.get(key):
            self._note(entry, assignment, findings)
            self._positions_cached += entry.share_per_unit * position_count(entry.game)
        else:
            entry.needed_engine = True
            self._awaited[key] = [(entry, assignment)]
            self._pool.submit(assignment.unit, entry.index, partial(self._post, key))

    def _post(self, key: str, result: Findings | Exception) -> None:
        self._events.put((key, result))

    def _deliver(self, key: str, result: Findings | Exception) -> None:
        if not isinstance(result, Exception):
            self._cache.put(key, result)
        elif not isinstance(result, EngineError):
            raise result
        for entry, assignment in self._awaited.pop(key):
            if entry.record:
                continue
            if isinstance(result, EngineError):
                notice = failure_notice(assignment.plies, str(result))
                self._finish(entry, Record.unscored(entry.game, entry.index, "failed", notice))
                continue
            self._note(entry, assignment, result)
            if not entry.units_awaited:
                self._advance(entry)

    def _note(self, entry: _OpenGame, assignment: Assignment, findings: Findings) -> None:
        entry.searched.append(Searched(assignment.pass_number, assignment.plies, findings))
        entry.units_awaited -= 1
        self._credit(entry, entry.share_per_unit)

    def _finish(self, entry: _OpenGame, record: Record) -> None:
        entry.record = record
        if not entry.needed_engine:
            self._positions_cached += (1 - entry.share_done) * position_count(entry.game)
        self._credit(entry, 1 - entry.share_done)

    def _credit(self, entry: _OpenGame, share: float) -> None:
        entry.share_done += share
        self._positions_done += share * position_count(entry.game)
