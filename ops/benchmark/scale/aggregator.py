"""`plymill aggregator` under a slowed clock, and as slow as it would be on a core of its own.

python -m ops.benchmark.scale.aggregator SLOWDOWN [OPTIONS]
"""

import sys
import threading
import time
from dataclasses import dataclass, replace

from ops.benchmark.scale.clock import slow_down
from plymill.cluster.ledger import aggregators
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.states import Outcome
from plymill.planning.planner import Assignment
from plymill.planning.unit import EngineId, Unit
from plymill_cli.main import main
from plymill_workers.jobs import Jobs
from plymill_workers.passes import HeldGame

# Real games share about this much of their opening with earlier ones.
SHARED_PLIES = 7


@dataclass(frozen=True, slots=True)
class OwnUnit(Unit):
    """The queue is made of copies of a few games, which must not find each other in the cache."""

    game_key: int

    def key(self, engine: EngineId) -> str:
        return f"{Unit.key(self, engine)[:-8]}{self.game_key:08x}"


def tell_copies_apart() -> None:
    next_step = HeldGame.next_step

    def own(game: HeldGame, each: Assignment) -> Assignment:
        if max(each.plies) <= SHARED_PLIES:
            return each
        return replace(each, unit=OwnUnit(each.unit.chess960, each.unit.searches, game.claimed.key))

    def next_own_step(self: HeldGame, database: Database) -> list[Assignment] | Outcome:
        step = next_step(self, database)
        return step if isinstance(step, Outcome) else [own(self, each) for each in step]

    HeldGame.next_step = next_own_step  # type: ignore[method-assign]


def charge_cpu() -> None:
    """After each turn, wait until the slowed clock has caught up with the CPU time that it took."""
    turn = Jobs.turn

    def charged_turn(self: Jobs, stop: threading.Event) -> None:
        started, spent = time.monotonic(), time.thread_time()
        turn(self, stop)
        stop.wait(started + time.thread_time() - spent - time.monotonic())

    Jobs.turn = charged_turn  # type: ignore[method-assign]


if __name__ == "__main__":
    slowdown = float(sys.argv[1])
    slow_down(slowdown)
    # It goes by the database's clock.
    aggregators.LEASE_SECONDS *= slowdown
    tell_copies_apart()
    if slowdown > 1:
        charge_cpu()
    sys.argv[1] = "aggregator"
    main()
