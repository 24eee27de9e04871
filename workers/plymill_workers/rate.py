"""How fast work is getting done."""

import time
from collections import deque

from plymill.planning.presets import SEARCH_OVERHEAD_NODES
from plymill.planning.unit import Findings

PACE_SECONDS = 60
# Too few results say nothing of the pace.
SHORTEST_SECONDS = 1.0
# How much of the calibration the next game leaves in place.
MEMORY = 0.95


class Rate:
    """The sum of what was added in the last so many seconds."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._added: deque[tuple[float, float]] = deque()
        self._total = 0.0

    def add(self, amount: float) -> None:
        self._added.append((time.monotonic(), amount))
        self._total += amount
        self.total()

    def total(self) -> float:
        oldest = time.monotonic() - self._seconds
        while self._added and self._added[0][0] < oldest:
            self._total -= self._added.popleft()[1]
        return self._total


def work_of(findings: Findings) -> int:
    return sum(found.nodes + SEARCH_OVERHEAD_NODES for found in findings)


class Pace:
    """The cost that one engine's games lose each second, since it was last idle."""

    def __init__(self) -> None:
        self._work = Rate(PACE_SECONDS)
        self._began_at = time.monotonic()
        self._cost_of_games = self._work_of_games = 0.0

    def note_work(self, work: int) -> None:
        self._work.add(work)

    def note_game(self, cost: float, work: int) -> None:
        """Learn from a game that has ended, since a depth takes other nodes in each engine."""
        self._cost_of_games = MEMORY * self._cost_of_games + cost
        self._work_of_games = MEMORY * self._work_of_games + work

    def cost_per_second(self) -> float:
        seconds = min(PACE_SECONDS, time.monotonic() - self._began_at)
        if seconds < SHORTEST_SECONDS:
            return 0.0
        cost_of_work = self._cost_of_games / self._work_of_games if self._work_of_games else 1.0
        return cost_of_work * self._work.total() / seconds
