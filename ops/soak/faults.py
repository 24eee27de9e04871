"""The faults, and the order in which a seed has them strike."""

import random
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import psutil

from ops.harness.cluster import Cluster
from ops.harness.network import Network
from ops.harness.postgres import Postgres

SERVERS = ("database", "redis")
BRIEF_SECONDS = (0.3, 4.0)
# These outlast the leases and the deadlines, or nearly do.
LONG_SECONDS = (8.0, 22.0)
LONG_SHARE = 0.15


@dataclass(frozen=True, slots=True)
class Rig:
    cluster: Cluster
    network: Network
    postgres: Postgres
    #: The database's own file system.
    disk: Path
    chance: random.Random


#: Inflicts a fault on a host, yields while it lasts, and takes its cause away.
Steps = Callable[[Rig, str], Iterator[None]]


@dataclass(frozen=True, slots=True)
class Kind:
    name: str
    inflict: Callable[[Rig, str], AbstractContextManager[None]]
    #: How often it comes, beside the others.
    weight: int
    #: The beginnings of the names of the hosts that it strikes.
    hosts: tuple[str, ...]
    #: Faults of the network overlap freely. A host's processes suffer one fault at a time.
    is_of_network: bool


@dataclass(frozen=True, slots=True)
class Fault:
    kind: Kind
    host: str
    start: float
    end: float


class NothingToStrikeError(Exception):
    """The role is only starting, and has no such process yet."""


KINDS: list[Kind] = []


def schedule(
    count: int, hosts: Sequence[str], chance: random.Random, pace: float, longest: float
) -> list[Fault]:
    """Return *count* faults, *pace* seconds apart on average. The first are one of each kind."""
    weights = [kind.weight for kind in KINDS]
    kinds = chain(chance.sample(KINDS, len(KINDS)), chance.choices(KINDS, weights, k=count))
    faults, now, free_at = [], 0.0, dict.fromkeys(hosts, 0.0)
    for kind in islice(kinds, count):
        now += chance.expovariate(1 / pace)
        host = chance.choice([host for host in hosts if host.startswith(kind.hosts)])
        start = now if kind.is_of_network else max(now, free_at[host] + 0.01)
        span = LONG_SECONDS if chance.random() < LONG_SHARE else BRIEF_SECONDS
        faults.append(Fault(kind, host, start, start + min(longest, chance.uniform(*span))))
        if not kind.is_of_network:
            free_at[host] = faults[-1].end
    return faults


def _kind(weight: int, *hosts: str) -> Callable[[Steps], None]:
    """Register a fault of *hosts*, or with none, of the network of any role's host."""

    def register(steps: Steps) -> None:
        struck = hosts or ("api", "aggregator", "worker")
        KINDS.append(Kind(steps.__name__, contextmanager(steps), weight, struck, not hosts))

    return register


@_kind(44)
def delay(rig: Rig, host: str) -> Iterator[None]:
    with rig.network.impaired(_both_ways(host, SERVERS), delay=rig.chance.uniform(0.01, 0.15)):
        yield


@_kind(36)
def loss(rig: Rig, host: str) -> Iterator[None]:
    with rig.network.impaired(_both_ways(host, SERVERS), loss=rig.chance.uniform(0.02, 0.25)):
        yield


@_kind(20)
def partition(rig: Rig, host: str) -> Iterator[None]:
    servers = rig.chance.sample(SERVERS, rig.chance.randint(1, 2))
    with rig.network.impaired(_both_ways(host, _used_by(host, servers)), loss=1):
        yield


@_kind(10)
def answers_lost(rig: Rig, host: str) -> Iterator[None]:
    """The server does what it is told, and the host never learns that."""
    [server] = _used_by(host, [rig.chance.choice(SERVERS)])
    with rig.network.impaired([(server, host)], loss=1):
        yield


@_kind(10)
def connections_silent(rig: Rig, host: str) -> Iterator[None]:
    rig.network.silence(host)
    yield


@_kind(16, "api", "aggregator", "worker")
def role_frozen(rig: Rig, host: str) -> Iterator[None]:
    yield from _frozen([_process(rig, host), *rig.cluster.descendants(host)])


@_kind(8, "api", "aggregator", "worker")
def role_killed(rig: Rig, host: str) -> Iterator[None]:
    rig.cluster.stop(host)
    yield
    rig.cluster.start_again(host)


@_kind(4, "aggregator", "worker")
def role_stopped(rig: Rig, host: str) -> Iterator[None]:
    """The soak's supervisor starts it again once it has ended."""
    rig.cluster.descendants(host)
    rig.cluster.running[host].terminate()
    yield


@_kind(10, "worker")
def engine_killed(rig: Rig, host: str) -> Iterator[None]:
    _signal(_one(rig, _engines(rig, host)), signal.SIGKILL)
    yield


@_kind(6, "worker")
def engine_frozen(rig: Rig, host: str) -> Iterator[None]:
    yield from _frozen(_one(rig, _engines(rig, host)))


@_kind(8, "worker")
def child_killed(rig: Rig, host: str) -> Iterator[None]:
    _signal(_one(rig, _children(rig, host)), signal.SIGKILL)
    yield


@_kind(6, "worker")
def child_frozen(rig: Rig, host: str) -> Iterator[None]:
    yield from _frozen(_one(rig, _children(rig, host)))


@_kind(2, "redis")
def redis_wiped(rig: Rig, _host: str) -> Iterator[None]:
    rig.cluster.redis.flushall()
    yield


@_kind(1, "redis")
def redis_restarted_empty(rig: Rig, host: str) -> Iterator[None]:
    rig.cluster.stop(host)
    yield
    rig.cluster.start_again(host)


@_kind(1, "redis")
def redis_restarted_from_a_snapshot(rig: Rig, host: str) -> Iterator[None]:
    rig.cluster.redis.save()
    yield
    rig.cluster.crash(host)
    (rig.cluster.folder / "dump.rdb").unlink()


@_kind(1, "redis")
def redis_full(rig: Rig, _host: str) -> Iterator[None]:
    rig.cluster.redis.config_set("maxmemory", 1)
    yield
    rig.cluster.redis.config_set("maxmemory", 0)


@_kind(1, "redis")
def redis_frozen(rig: Rig, host: str) -> Iterator[None]:
    yield from _frozen([_process(rig, host)])


@_kind(2, "database")
def database_restarted(rig: Rig, _host: str) -> Iterator[None]:
    rig.postgres.crash()
    yield
    rig.postgres.start()


@_kind(1, "database")
def database_frozen(rig: Rig, _host: str) -> Iterator[None]:
    yield from _frozen(rig.postgres.processes())


@_kind(2, "database")
def database_disk_full(rig: Rig, _host: str) -> Iterator[None]:
    total, used, _ = shutil.disk_usage(rig.disk)
    ballast = rig.disk / "ballast"
    # With room for a file of the write-ahead log, which may be made meanwhile.
    _resize(rig.disk, used + (20 << 20))
    with suppress(OSError), ballast.open("wb", buffering=0) as file:
        while file.write(bytes(1 << 20)):
            pass
    yield
    _resize(rig.disk, total)
    ballast.unlink()
    # PostgreSQL ends if it cannot write its log.
    if not rig.postgres.processes():
        rig.postgres.start()


def _both_ways(host: str, servers: Sequence[str]) -> list[tuple[str, str]]:
    return [path for server in servers for path in ((host, server), (server, host))]


def _used_by(host: str, servers: Sequence[str]) -> Sequence[str]:
    return ["redis"] if host.startswith("worker") else servers


def _process(rig: Rig, host: str) -> psutil.Process:
    return psutil.Process(rig.cluster.running[host].pid)


def _children(rig: Rig, host: str) -> list[psutil.Process]:
    return _process(rig, host).children()


def _engines(rig: Rig, host: str) -> list[psutil.Process]:
    children = _children(rig, host)
    return [process for process in rig.cluster.descendants(host) if process not in children]


def _one(rig: Rig, processes: Sequence[psutil.Process]) -> list[psutil.Process]:
    if not processes:
        raise NothingToStrikeError
    return [rig.chance.choice(processes)]


def _frozen(processes: Sequence[psutil.Process]) -> Iterator[None]:
    _signal(processes, signal.SIGSTOP)
    yield
    _signal(processes, signal.SIGCONT)


def _signal(processes: Sequence[psutil.Process], number: signal.Signals) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def _resize(disk: Path, size: int) -> None:
    subprocess.run(["mount", "-o", f"remount,size={size}", disk], check=True)
