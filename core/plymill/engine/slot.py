"""Engine slots, each a long-lived, pinned Stockfish that searches one unit at a time."""

import itertools
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from queue import PriorityQueue

import chess

from plymill.engine.cpus import Claim, Placement, claim
from plymill.engine.locate import Installation
from plymill.engine.process import Engine
from plymill.engine.uci import parse_search
from plymill.model.errors import EngineError
from plymill.planning.unit import MAX_TRIES, EngineId, Findings, Found, Search, Unit

# A search that answers when asked but outlasts this is stuck. A slow laptop does 30 times as many.
SLOWEST_NODES_PER_SECOND = 10_000
GRACE_SECONDS = 60.0

#: Takes a unit's findings, or why there are none. It is called in the slot's thread.
OnDone = Callable[[Findings | Exception], None]

_BEFORE_ALL = -1


class Slot:
    """Starts its engine on first use, and again after each failure. Use it from one thread."""

    def __init__(self, path: Path, identity: EngineId, cpus: tuple[int, ...] = ()) -> None:
        self.identity = identity
        self._path = path
        self._cpus = cpus
        self._claim: Claim | None = None
        self._engine: Engine | None = None

    def search(self, unit: Unit, on_life: Callable[[], None] = lambda: None) -> Findings:
        """Search *unit*, or raise `EngineError`. *on_life* is called while the engine is alive."""
        turns = _sides_to_move(unit)
        engine = self.start()
        try:
            findings: list[Found] = []
            for search, turn in zip(unit.searches, turns, strict=True):
                commands = search.commands()
                if not findings:
                    commands = f"{unit.preamble()}\n{commands}"
                seconds = GRACE_SECONDS + search.effort.nodes / SLOWEST_NODES_PER_SECOND
                output = engine.search(commands, seconds, on_life)
                findings.append(parse_search(output, turn))
        except BaseException:
            self._stop_engine()
            raise
        return tuple(findings)

    def start(self) -> Engine:
        """Return the slot's engine, started if it was not running."""
        if self._engine and self._engine.is_running():
            return self._engine
        self._stop_engine()
        self._claim = self._claim or claim(self._cpus)
        engine = Engine(self._path, self._claim.cpu if self._claim else None)
        if engine.identity != self.identity:
            engine.close()
            raise EngineError(f"it has been replaced by {engine.identity}")
        self._engine = engine
        return engine

    def interrupt(self) -> None:
        """Make a search in another thread end. Repeat it until then, in case the engine hangs."""
        if engine := self._engine:
            engine.interrupt()

    def close(self) -> None:
        self._stop_engine()
        if self._claim:
            self._claim.lock.close()
            self._claim = None

    def _stop_engine(self) -> None:
        if self._engine:
            self._engine.close()
            self._engine = None


class SlotPool:
    """This machine's slots, each driven by a thread of its own."""

    def __init__(self, engine: Installation, placement: Placement) -> None:
        self.identity = engine.identity
        self.size = placement.slots
        self._queue: PriorityQueue[tuple[int, int, tuple[Unit, OnDone] | None]] = PriorityQueue()
        self._arrivals = itertools.count()
        self._closing = threading.Event()
        self._slots = [Slot(engine.path, engine.identity, placement.cpus) for _ in range(self.size)]
        self._threads = [
            threading.Thread(target=self._work, args=(slot,), daemon=True) for slot in self._slots
        ]
        for thread in self._threads:
            thread.start()

    def submit(self, unit: Unit, priority: int, on_done: OnDone) -> None:
        """Queue *unit*. The lowest *priority*, from 0, goes first."""
        self._queue.put((priority, next(self._arrivals), (unit, on_done)))

    def close(self) -> None:
        """Stop every engine now, and drop what is unfinished."""
        # No thread runs any more, and the engines end with this process.
        if sys.is_finalizing():
            return
        self._closing.set()
        for _ in self._threads:
            self._queue.put((_BEFORE_ALL, next(self._arrivals), None))
        # An engine that was only starting is not there to be interrupted yet.
        while running := [thread for thread in self._threads if thread.is_alive()]:
            for slot in self._slots:
                slot.interrupt()
            running[0].join(0.05)

    def _work(self, slot: Slot) -> None:
        with closing(slot):
            while job := self._queue.get()[2]:
                unit, on_done = job
                on_done(self._search(slot, unit))

    def _search(self, slot: Slot, unit: Unit, tries_left: int = MAX_TRIES) -> Findings | Exception:
        try:
            return slot.search(unit)
        except EngineError as error:
            if tries_left == 1 or self._closing.is_set():
                return error
            return self._search(slot, unit, tries_left - 1)
        except Exception as error:
            return error


def _sides_to_move(unit: Unit) -> list[chess.Color]:
    """Return who moves in each position, having checked them all.

    Stockfish crashes on an impossible position, and after an illegal move it silently searches
    another one.
    """
    turns = []
    checked: Search | None = None
    for search in unit.searches:
        # Searches run backward, so most are a part of the one before.
        is_covered = (
            checked is not None
            and (search.fen, search.moves) == (checked.fen, checked.moves[: len(search.moves)])
            and not search.among
        )
        if not is_covered:
            first_turn = _check(search, unit.chess960)
            checked = search
        turns.append(first_turn ^ bool(len(search.moves) % 2))
    return turns


def _check(search: Search, chess960: bool) -> chess.Color:
    try:
        board = chess.Board(search.fen, chess960=chess960)
        first_turn = board.turn
        is_sound = (
            search.fen.isprintable()
            and board.is_valid()
            and all(_push(board, move) for move in search.moves)
            and any(board.generate_legal_moves())
            and all(board.parse_uci(move) for move in search.among)
        )
    except ValueError:
        is_sound = False
    if not is_sound:
        raise EngineError(f"it was not given the unsound position {search.fen!r}")
    return first_turn


def _push(board: chess.Board, uci: str) -> bool:
    """Play *uci*, and say whether it is a real move, spelt as the engine expects."""
    move = board.push_uci(uci)
    return bool(move) and move.uci() == uci
