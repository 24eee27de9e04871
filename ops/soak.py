"""A soak run: batches go through a cluster while faults, drawn from a seed, strike it.

Every batch must end with the records of a calm local run, and no process may be left over.

    python -m ops.soak --minutes 30
"""

import random
import signal
import statistics
import sys
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx
import psutil
import typer

from ops.harness.cluster import Cluster
from ops.harness.games import calm_records, random_games
from ops.harness.postgres import Postgres
from ops.harness.proxy import Proxy
from ops.harness.scripted_engine import ScriptedEngine
from ops.harness.waiting import wait_for
from plymill.cluster.listening import LOOPBACK

GAMES_PER_BATCH = 10
SECONDS_PER_SEARCH = 0.05
WORKERS = ("worker1", "worker2")
AGGREGATORS = ("aggregator1", "aggregator2")
OUTAGE_SECONDS = (0.5, 8.0)
RESUME_SECONDS = 30


class Faults:
    """Each public method inflicts one fault, and returns when its cause is gone."""

    def __init__(self, cluster: Cluster, postgres: Postgres, link: Proxy, seed: int) -> None:
        self._cluster = cluster
        self._postgres = postgres
        self._link = link
        self._chance = random.Random(seed)

    def engine_killed(self) -> None:
        self._signal_one(self._cluster.engines(), signal.SIGKILL)

    def engine_frozen(self) -> None:
        self._signal_one(self._cluster.engines(), signal.SIGSTOP)

    def child_killed(self) -> None:
        workers = [psutil.Process(self._cluster.running[role].pid) for role in WORKERS]
        self._signal_one([child for each in workers for child in each.children()], signal.SIGKILL)

    def worker_killed(self) -> None:
        self._cluster.crash(self._chance.choice(WORKERS))

    def all_workers_gone(self) -> None:
        self._down(*WORKERS)

    def workers_cut_off(self) -> None:
        self._link.cut()
        self._outage()
        self._link.mend()

    def redis_restarted_empty(self) -> None:
        self._down("redis")

    def redis_restarted_from_a_snapshot(self) -> None:
        self._cluster.redis.save()
        self._outage()
        self._cluster.crash("redis")
        (self._cluster.folder / "dump.rdb").unlink()

    def redis_flushed(self) -> None:
        self._cluster.redis.flushall()

    def redis_full(self) -> None:
        self._cluster.redis.config_set("maxmemory", 1)
        self._outage()
        self._cluster.redis.config_set("maxmemory", 0)

    def aggregator_killed(self) -> None:
        self._cluster.crash(self._chance.choice(AGGREGATORS))

    def all_aggregators_gone(self) -> None:
        self._down(*AGGREGATORS)

    def api_killed(self) -> None:
        self._cluster.crash("api")

    def postgresql_restarted(self) -> None:
        # A role refuses to start without its database, and nothing here would start it again.
        for role in AGGREGATORS:
            wait_for(lambda: self._cluster.metric("process_open_fds", role), role)  # noqa: B023
        self._postgres.crash()
        self._outage()
        self._postgres.start()

    def _down(self, *roles: str) -> None:
        for role in roles:
            self._cluster.stop(role)
        self._outage()
        for role in roles:
            self._cluster.start_again(role)

    def _outage(self) -> None:
        time.sleep(self._chance.uniform(*OUTAGE_SECONDS))

    def _signal_one(self, processes: list[psutil.Process], number: signal.Signals) -> None:
        with suppress(psutil.NoSuchProcess):
            self._chance.choice(processes).send_signal(number)


class Sender:
    """Keeps two batches pending, as a careful client would."""

    def __init__(self, cluster: Cluster, seed: int) -> None:
        self._cluster = cluster
        self._seed = seed
        self.sent: dict[str, str] = {}
        self._open: list[str] = []
        self._done_before = 0

    def games_done(self) -> int:
        """Send more if need be, and return how many games are done in all."""
        counts = {batch: self._cluster.batch(batch)["games"] for batch in self._open}
        for batch, games in counts.items():
            if not games["pending"]:
                self._open.remove(batch)
                self._done_before += games["done"]
        done = self._done_before + sum(counts[batch]["done"] for batch in self._open)
        while len(self._open) < 2:
            self._send(random_games(GAMES_PER_BATCH, seed=self._seed * 100_000 + len(self.sent)))
        return int(done)

    def _send(self, games: str) -> None:
        key = {"Idempotency-Key": str(uuid.uuid4())}

        def attempt() -> str | None:
            with suppress(httpx.HTTPError):
                answer = self._cluster.http.post("/v1/batches", content=games, headers=key)
                return str(answer.raise_for_status().json()["id"])
            return None

        batch = wait_for(attempt, "a batch to be accepted")
        self._open.append(batch)
        self.sent[batch] = games


def _strike(fault: Callable[[], None], cluster: Cluster, sender: Sender) -> float:
    """Inflict *fault*, and return the seconds from its end until another game is done."""
    wait_for(cluster.engines, "an engine")
    fault()
    ended = time.monotonic()
    before = sender.games_done()
    wait_for(lambda: sender.games_done() > before, "work to resume", 300, pause=0.3)
    return time.monotonic() - ended


def _start(stack: ExitStack, folder: Path, seed: int) -> tuple[Cluster, Faults]:
    engine = ScriptedEngine(folder / "engine")
    engine.script(seconds=SECONDS_PER_SEARCH)
    postgres = stack.enter_context(closing(Postgres()))
    cluster = Cluster(folder, postgres.new_database(), engine=engine.path)
    stack.callback(cluster.close)
    link = stack.enter_context(closing(Proxy(cluster.redis_port)))
    for role in ("redis", "api", *AGGREGATORS):
        cluster.start(role)
    for role in WORKERS:
        cluster.start(role, "--jobs", 1, redis_url=f"redis://{LOOPBACK}:{link.port}/0")
    return cluster, Faults(cluster, postgres, link, seed)


def soak(minutes: float = 30, seed: int = 1) -> None:
    """Exit with status 0 if nothing was lost or changed, and work always resumed in time."""
    folder = Path(tempfile.mkdtemp(prefix="plymill-soak-"))
    print(f"Logs are in {folder}", file=sys.stderr)
    kinds, chance = [name for name in vars(Faults) if name[0] != "_"], random.Random(seed)
    struck: list[tuple[float, str]] = []
    with ExitStack() as stack:
        cluster, faults = _start(stack, folder, seed)
        sender = Sender(cluster, seed)
        wait_for(sender.games_done, "the first game")
        deadline = time.monotonic() + 60 * minutes
        while time.monotonic() < deadline:
            kind = chance.choice(kinds)
            struck.append((_strike(getattr(faults, kind), cluster, sender), kind))
            print(f"{kind}: a game was done {struck[-1][0]:.1f} s later", file=sys.stderr)
        got = [each for batch in sender.sent for each in cluster.records(batch)]
        orphans = len(cluster.orphans())
        listed = len(cluster.http.get("/v1/batches?limit=200").json()["batches"])

    calm_engine = ScriptedEngine(folder / "calm").path
    calm = calm_records("\n".join(sender.sent.values()), folder / "calm", engine=calm_engine)
    same = sum(
        a == b | {"index": b["index"] % GAMES_PER_BATCH} for a, b in zip(got, calm, strict=False)
    )
    slowest, slowest_kind = max(struck)
    print(dict(Counter(kind for _, kind in struck)))
    print(
        f"{len(struck)} faults; {same} of {len(calm)} records identical; {orphans} orphans; "
        f"the next game was done after {statistics.median(s for s, _ in struck):.1f} s at the "
        f"median, and {slowest:.1f} s at most ({slowest_kind})"
    )
    is_whole = same == len(calm) == len(got) and listed == min(200, len(sender.sent))
    raise typer.Exit(0 if is_whole and not orphans and slowest <= RESUME_SECONDS else 1)


if __name__ == "__main__":
    typer.run(soak)
