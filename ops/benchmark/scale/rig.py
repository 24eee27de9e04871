"""Real aggregators, PostgreSQL and Redis around simulated slots, and readings from all of them."""

import multiprocessing
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

import psutil

from ops.benchmark.scale import recording
from ops.benchmark.scale.slots import simulate
from ops.harness.cluster import Cluster
from ops.harness.ports import spare_port
from ops.harness.postgres import Postgres
from ops.harness.waiting import wait_for
from ops.script import games_in
from plymill.cluster.ledger import cluster, intake
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.shares import Quota
from plymill.cluster.ledger.states import NewGame
from plymill.cluster.ledger.summaries import identity_of_id
from plymill.model.batch import Queue
from plymill.model.choices import DEFAULT_PRESET

BATCH_GAMES = 2_000
ROOMY = Quota(pending_games=1 << 30, unread_uploads=1)
START_SECONDS = 600


@dataclass(frozen=True, slots=True)
class Reading:
    #: By the slowed clock.
    seconds: float
    busy_seconds: float
    done: int
    dropped: float
    #: Seconds, by role.
    cpu: dict[str, float]


class SlowedCluster(Cluster):
    slowdown = 1.0

    def command(self, role: str) -> list[str]:
        if not role.startswith("aggregator"):
            return super().command(role)
        port = self.metrics_ports.setdefault(role, spare_port())
        module = "ops.benchmark.scale.aggregator"
        return [sys.executable, "-m", module, str(self.slowdown), "--metrics-port", str(port)]


class Rig:
    def __init__(self, stack: ExitStack, pgn: Path, slowdown: float) -> None:
        self._stack = stack
        self._pgn = pgn
        self._postgres = stack.enter_context(closing(Postgres(syncs=True, connections=500)))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = self._postgres.new_database()
        self.cluster = stack.enter_context(closing(SlowedCluster(folder, url)))
        self.cluster.slowdown = slowdown
        self.database = stack.enter_context(closing(Database(url)))
        cluster.move_pin(self.database, recording.load(pgn).engine)
        self._processes = multiprocessing.get_context("spawn")
        self._busy_seconds = self._processes.RawValue("d", 0.0)
        self.aggregators: list[str] = []

    def fill(self, games: int, senders: int) -> None:
        """Queue copies of the file's games, in equal batches from each sender in turn."""
        originals = cycle([NewGame.of(game) for game in games_in([self._pgn])])
        copies = (_as_own(game, number) for number, game in enumerate(originals))
        size = min(BATCH_GAMES, games // senders)
        for number in range(games // size):
            order = intake.Submission(f"sender{number % senders}", Queue.BULK, DEFAULT_PRESET)
            chunk = intake.Chunk(list(islice(copies, size)), is_last=True)
            intake.submit(self.database, order, ROOMY, chunk)
        # As it would have done by itself, had the games come in their own time.
        with self.database.migrating() as connection:
            connection.exec_driver_sql("ANALYZE")

    def start(self, slots: int, aggregators: int) -> None:
        """Start the aggregators, and then all the slots at one moment."""
        self.cluster.start("redis")
        self.aggregators = [f"aggregator{number}" for number in range(aggregators)]
        for role in self.aggregators:
            self.cluster.start(role)
        wait_for(
            lambda: len(cluster.read_state(self.database).aggregators) == aggregators,
            "the aggregators",
            START_SECONDS,
        )
        arguments = self.cluster.redis_url, self._pgn, slots, self.cluster.slowdown
        fleet = self._processes.Process(target=simulate, args=(*arguments, self._busy_seconds))
        fleet.start()
        self._stack.callback(fleet.kill)
        wait_for(lambda: self.total("plymill_engine_slots"), "the slots", START_SECONDS, pause=1)

    def read(self) -> Reading:
        cpu = {role: _cpu(self._process(role)) for role in (*self.aggregators, "redis")}
        cpu["PostgreSQL"] = sum(map(_cpu, self._postgres.processes()))
        now, busy = time.monotonic() / self.cluster.slowdown, self._busy_seconds.value
        done = cluster.figures(self.database).games["done"]
        return Reading(now, busy, done, self.total("plymill_dropped_games_total"), cpu)

    def total(self, metric: str) -> float:
        return sum(self.cluster.metric(metric, role) or 0 for role in self.aggregators)

    def most_memory(self) -> int:
        return max(int(self._process(role).memory_info().rss) for role in self.aggregators)

    def _process(self, role: str) -> psutil.Process:
        return psutil.Process(self.cluster.running[role].pid)


def _as_own(game: NewGame, number: int) -> NewGame:
    """Give a copy an id and members, so that it is not taken for a game that was sent before."""
    ids = {"own_id": str(number), "identity": identity_of_id(str(number))}
    members = {"white_member": f"m{number % 20_000}", "black_member": f"m{number % 19_997}"}
    return replace(game, summary={**(game.summary or {}), **ids, **members})


def _cpu(process: psutil.Process) -> float:
    """Return the CPU seconds of *process*, and of its children that have ended."""
    with suppress(psutil.NoSuchProcess):
        return float(sum(process.cpu_times()[:4]))
    return 0.0


@contextmanager
def rig_for(pgn: Path, slowdown: float = 1.0) -> Iterator[Rig]:
    if not recording.path_for(pgn).exists():
        recording.record(pgn)
    with ExitStack() as stack:
        yield Rig(stack, pgn, slowdown)
