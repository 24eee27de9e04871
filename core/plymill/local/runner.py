"""The local runner: games or positions in, results out in the same order, on this machine."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Any, Generic, Protocol, TypeVar

from plymill.engine.cpus import Placement
from plymill.engine.locate import find_engine
from plymill.engine.slot import SlotPool
from plymill.local.cache import CACHE_FILE, LocalCache
from plymill.local.read_ahead import ReadAhead
from plymill.model.batch import Progress
from plymill.model.choices import ModelName
from plymill.model.errors import EngineError
from plymill.model.game import Game, position_count
from plymill.model.record import Record, Report, status_as_read
from plymill.planning.opening_set import OpeningSet
from plymill.planning.planner import Assignment, Plan
from plymill.planning.position import Answer, answer_of, position_plan
from plymill.planning.presets import Preset
from plymill.planning.unit import MAX_TRIES, EngineId, Findings, failure_notice
from plymill.puzzles.solving import Inquiry, InquiryPlan
from plymill.settings import Settings

# Enough units wait that no slot idles while a pass is planned.
UNITS_PER_SLOT = 4
# Bounds the finished results that wait in memory behind one slow game.
OPEN_GAMES_PER_SLOT = 64

Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)
AnyPlan = Plan | InquiryPlan[Any]


@dataclass(slots=True)
class OpenGame:
    index: int
    game: Game
    #: The positions that the game counts for in the progress.
    positions: int
    #: None where there is nothing to search.
    plan: AnyPlan | None
    #: The share of the game's work that is done, and what each unit of this pass adds to it.
    share_done: float = 0.0
    share_per_unit: float = 0.0
    needed_engine: bool = False
    is_finished: bool = False


class Job(Protocol[Result_co]):
    """What is searched of each game, and what is made of the findings."""

    def positions(self, game: Game) -> int: ...

    def plan(self, game: Game) -> AnyPlan | None: ...

    def result(self, entry: OpenGame, engine: EngineId) -> Result_co: ...

    def failure(self, entry: OpenGame, assignment: Assignment, cause: EngineError) -> Result_co:
        """Return the result of a game whose unit has used up its tries, or raise."""


@dataclass(slots=True)
class WholeGames:
    """Searches and scores every move. A game that fails costs no other."""

    preset: Preset
    model: ModelName
    openings: OpeningSet | None

    def positions(self, game: Game) -> int:
        return position_count(game)

    def plan(self, game: Game) -> Plan | None:
        return Plan(game, self.preset, self.openings) if status_as_read(game) == "pending" else None

    def result(self, entry: OpenGame, engine: EngineId) -> Report:
        game = entry.game
        if isinstance(entry.plan, Plan):
            return Report(entry.plan.record(engine, entry.index, self.model), game.annotations)
        return Report(Record.unscored(game, entry.index, status_as_read(game)), game.annotations)

    def failure(self, entry: OpenGame, assignment: Assignment, cause: EngineError) -> Report:
        notice = failure_notice(assignment.plies, str(cause))
        record = Record.unscored(entry.game, entry.index, "failed", notice)
        return Report(record, entry.game.annotations)


@dataclass(slots=True)
class LastPositions:
    """Searches each game's last position. One that fails ends the run."""

    preset: Preset

    def positions(self, game: Game) -> int:
        return 1

    def plan(self, game: Game) -> Plan:
        return position_plan(game, self.preset)

    def result(self, entry: OpenGame, engine: EngineId) -> Answer:
        assert isinstance(entry.plan, Plan)
        return answer_of(entry.plan, engine)

    def failure(self, entry: OpenGame, assignment: Assignment, cause: EngineError) -> Answer:
        raise _gave_up(cause)


@dataclass(slots=True)
class Inquiries(Generic[Result]):
    """Follows an inquiry into each position, such as for a puzzle. One that fails ends the run."""

    inquire: Callable[[Game], Inquiry[Result]]

    def positions(self, game: Game) -> int:
        return 1

    def plan(self, game: Game) -> InquiryPlan[Result]:
        return InquiryPlan(self.inquire(game))

    def result(self, entry: OpenGame, engine: EngineId) -> Result:
        assert isinstance(entry.plan, InquiryPlan)
        outcome: Result = entry.plan.outcome
        return outcome

    def failure(self, entry: OpenGame, assignment: Assignment, cause: EngineError) -> Result:
        raise _gave_up(cause)


def _gave_up(cause: EngineError) -> EngineError:
    return EngineError(f"The engine failed {MAX_TRIES} times. The last time, {cause}.")


def run(
    job: Job[Result],
    games: Iterable[Game],
    settings: Settings,
    placement: Placement,
    on_progress: Callable[[Progress], None] = lambda _: None,
) -> Generator[Result]:
    """Yield each game's result. The engines run from the first request until this is closed.

    Each unit goes to the cache as it ends, so a run that was stopped goes on where it was.
    """
    with (
        closing(SlotPool(find_engine(settings), placement)) as pool,
        closing(LocalCache(settings.data_dir / CACHE_FILE)) as cache,
    ):
        yield from _Runner(job, pool, cache).results(games, on_progress)


class _Runner(Generic[Result]):
    """Threads only drive engines and read input. All else happens in the thread that iterates."""

    def __init__(self, job: Job[Result], pool: SlotPool, cache: LocalCache) -> None:
        self._job = job
        self._pool = pool
        self._cache = cache
        self._admitted = 0
        self._yielded = 0
        #: By index, the results that wait for an earlier game.
        self._finished: dict[int, Result] = {}
        self._positions_done = 0.0
        self._positions_cached = 0.0
        #: For each unit that is queued or being searched, the games that need it.
        self._awaited: dict[str, list[tuple[OpenGame, Assignment]]] = {}
        self._events: SimpleQueue[tuple[str, Findings | Exception] | None] = SimpleQueue()

    def results(
        self, games: Iterable[Game], on_progress: Callable[[Progress], None]
    ) -> Iterator[Result]:
        source = ReadAhead(games, self._job.positions, lambda: self._events.put(None))
        with closing(source):
            while self._yielded < self._admitted or not source.is_exhausted():
                if self._has_room() and (game := source.take()):
                    positions, plan = self._job.positions(game), self._job.plan(game)
                    self._advance(OpenGame(self._admitted, game, positions, plan))
                    self._admitted += 1
                elif event := self._events.get():
                    self._deliver(*event)
                while self._yielded in self._finished:
                    yield self._finished.pop(self._yielded)
                    self._yielded += 1
                on_progress(self._progress(source))
            if source.error:
                raise source.error

    def _progress(self, source: ReadAhead) -> Progress:
        games, positions = (source.games, source.positions) if source.is_complete else (None, None)
        return Progress(
            self._yielded, self._positions_done, games, positions, self._positions_cached
        )

    def _has_room(self) -> bool:
        return (
            len(self._awaited) < UNITS_PER_SLOT * self._pool.size
            and self._admitted - self._yielded < OPEN_GAMES_PER_SLOT * self._pool.size
        )

    def _advance(self, entry: OpenGame) -> None:
        """Plan passes until one needs the engine, or the game is done."""
        while entry.plan and (assignments := entry.plan.next_pass()):
            passes_left = entry.plan.most_passes - assignments[0].pass_number
            entry.share_per_unit = (1 - entry.share_done) / passes_left / len(assignments)
            for assignment in assignments:
                self._request(entry, assignment)
            if entry.plan.awaited:
                return
        self._finish(entry, self._job.result(entry, self._pool.identity))

    def _request(self, entry: OpenGame, assignment: Assignment) -> None:
        key = assignment.unit.key(self._pool.identity)
        if key in self._awaited:
            self._awaited[key].append((entry, assignment))
        elif findings := self._cache.get(key):
            self._note(entry, assignment, findings)
            self._positions_cached += entry.share_per_unit * entry.positions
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
            if entry.is_finished:
                continue
            if isinstance(result, EngineError):
                self._finish(entry, self._job.failure(entry, assignment, result))
                continue
            self._note(entry, assignment, result)
            if entry.plan and not entry.plan.awaited:
                self._advance(entry)

    def _note(self, entry: OpenGame, assignment: Assignment, findings: Findings) -> None:
        assert entry.plan
        entry.plan.take(assignment, findings)
        self._credit(entry, entry.share_per_unit)

    def _finish(self, entry: OpenGame, result: Result) -> None:
        entry.is_finished = True
        self._finished[entry.index] = result
        if not entry.needed_engine:
            self._positions_cached += (1 - entry.share_done) * entry.positions
        self._credit(entry, 1 - entry.share_done)

    def _credit(self, entry: OpenGame, share: float) -> None:
        entry.share_done += share
        self._positions_done += share * entry.positions
