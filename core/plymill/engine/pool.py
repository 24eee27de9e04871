"""This machine's engine slots, each driven by a thread of its own."""

import itertools
import threading
from collections.abc import Callable
from contextlib import closing
from queue import PriorityQueue

from plymill.engine.cpus import Placement
from plymill.engine.locate import Installation
from plymill.engine.slot import Slot
from plymill.model.errors import EngineError
from plymill.planning.unit import MAX_TRIES, Findings, Unit

#: Takes a unit's findings, or why there are none. It is called in the slot's thread.
OnDone = Callable[[Findings | Exception], None]

_BEFORE_ALL = -1


class SlotPool:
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
