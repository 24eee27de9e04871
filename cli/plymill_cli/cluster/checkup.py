"""The checks behind `plymill doctor`. Each judges only what this machine is set up to reach."""

import os
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from plymill.cluster.broker import Broker
from plymill.cluster.ledger import cluster
from plymill.cluster.ledger.cluster import ClusterState
from plymill.cluster.ledger.database import Database
from plymill.cluster.messages import Presence
from plymill.engine.locate import find_engine
from plymill.model.errors import SetupError, UnavailableError
from plymill.model.text import counted
from plymill.planning.unit import EngineId
from plymill.reading.limits import Limits
from plymill.settings import LEDGER_FILE, PRIVATE_REDIS_FILE, Policy, Settings, load
from plymill_cli.cluster.startup import redis_program
from plymill_cli.cluster.variables import misspellings
from plymill_migrations.schema import require_current

# A Redis this near its `maxmemory` is about to refuse results.
FULL_SHARE = 0.9

_START_AGGREGATOR = "Start one with `plymill aggregator`. If one is running, its log says more."


class Verdict(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "FAILED"
    SKIPPED = "skipped"


@dataclass(frozen=True, slots=True)
class Finding:
    subject: str
    verdict: Verdict
    text: str
    #: Left out where the text already says what to do.
    remedy: str = ""


@dataclass(frozen=True, slots=True)
class _RedisState:
    """What Redis knows of the cluster."""

    workers: list[Presence]
    #: Aggregators keep renewing the pin, so it also shows that one is alive.
    pin: EngineId | None
    #: Those of the aggregators.
    protocols: set[str]


def examine(settings: Settings) -> Iterator[Finding]:
    """Yield each finding as it is made, since a service that is down takes seconds to tell."""
    yield _check_settings(settings)
    engine = yield from _check_engine(settings)
    has_redis = bool(settings.redis_url) or (settings.data_dir / PRIVATE_REDIS_FILE).exists()
    if not (has_redis or settings.database_url):
        text = "No Redis or database is set, and `plymill up` is not running."
        remedy = "" if redis_program() else "It would need Redis installed. Other commands do not."
        yield Finding("cluster", Verdict.SKIPPED, text, remedy)
        return
    redis = yield from _check_redis(settings)
    state = yield from _check_ledger(settings)
    pin = state.engine if state else (redis.pin if redis else None)
    yield _check_aggregator(state, redis)
    yield _check_workers(redis, pin)
    if redis:
        yield from _check_releases(redis)
    if engine and pin:
        yield _check_pin(settings, engine, pin)


def _check_settings(settings: Settings) -> Finding:
    if settings.data_dir.exists() and not os.access(settings.data_dir, os.W_OK):
        text = f"The data folder {settings.data_dir} cannot be written to."
        return Finding("settings", Verdict.FAILED, text, "Choose another with PLYMILL_DATA_DIR.")
    try:
        load(Policy)
        load(Limits)
    except SetupError as error:
        return Finding("settings", Verdict.FAILED, str(error), "Correct or unset the variable.")
    if misspelt := " ".join(misspellings()):
        return Finding("settings", Verdict.WARNING, misspelt)
    return Finding("settings", Verdict.OK, "All are valid.")


def _engine_trouble(settings: Settings) -> Verdict:
    """A machine that holds the ledger, or sends its games to a server, may never search."""
    may_do_without = (settings.database_url or settings.server) and not settings.engine
    return Verdict.WARNING if may_do_without else Verdict.FAILED


def _check_engine(settings: Settings) -> Generator[Finding, None, EngineId | None]:
    try:
        found = find_engine(settings)
    except SetupError as error:
        remedy = "Name a working Stockfish with --engine or PLYMILL_ENGINE, or unset that."
        yield Finding(
            "engine", _engine_trouble(settings), str(error), remedy * bool(settings.engine)
        )
        return None
    yield Finding("engine", Verdict.OK, f"{found.identity} at {found.path}.")
    return found.identity


def _check_redis(settings: Settings) -> Generator[Finding, None, _RedisState | None]:
    try:
        with closing(Broker(settings.required_redis_url())) as broker:
            yield _judge_memory(broker.address, broker.memory())
            return _RedisState(broker.workers(), broker.pin(), broker.aggregator_protocols())
    except SetupError as error:
        yield Finding("redis", Verdict.FAILED, str(error))
    except UnavailableError as error:
        remedy = "Start Redis, or correct the address and the password in PLYMILL_REDIS_URL."
        if not settings.redis_url:
            left_over = settings.data_dir / PRIVATE_REDIS_FILE
            remedy = f"A `plymill up` was killed. Run it again, or delete {left_over}."
        yield Finding("redis", Verdict.FAILED, str(error), remedy)
    return None


def _judge_memory(address: str, memory: dict[str, Any]) -> Finding:
    policy, limit = memory.get("maxmemory_policy", "noeviction"), memory.get("maxmemory")
    if policy != "noeviction":
        text = f"{address} has the eviction policy {policy}, and may drop a whole queue."
        return Finding("redis", Verdict.FAILED, text, "Set its `maxmemory-policy` to noeviction.")
    if limit and memory["used_memory"] >= FULL_SHARE * limit:
        text = f"{address} uses {memory['used_memory']:,} of its {limit:,} bytes."
        return Finding("redis", Verdict.FAILED, text, "Raise its `maxmemory`.")
    return Finding("redis", Verdict.OK, f"{address} answers, and evicts nothing.")


def _check_ledger(settings: Settings) -> Generator[Finding, None, ClusterState | None]:
    url = settings.database_url or f"sqlite:///{settings.data_dir / LEDGER_FILE}"
    # Connecting would make the file.
    if url.startswith("sqlite:///") and not (path := _sqlite_file(url)).exists():
        if settings.database_url:
            remedy = "Correct PLYMILL_DATABASE_URL, or make it with `plymill db upgrade`."
            yield Finding("database", Verdict.FAILED, f"{path} is not there.", remedy)
        else:
            text = "There is none. A worker needs none, and the other roles `plymill db upgrade`."
            yield Finding("database", Verdict.SKIPPED, text)
        return None
    try:
        with closing(Database(url)) as database:
            with database.reading():
                yield Finding("database", Verdict.OK, f"{database.name} answers.")
            return (yield from _check_schema(database))
    except SetupError as error:
        yield Finding("database", Verdict.FAILED, str(error))
    except UnavailableError as error:
        remedy = "Start the database, or correct the address and the login in PLYMILL_DATABASE_URL."
        yield Finding("database", Verdict.FAILED, str(error), remedy)
    return None


def _sqlite_file(url: str) -> Path:
    return Path(url.removeprefix("sqlite:///").partition("?")[0])


def _check_schema(database: Database) -> Generator[Finding, None, ClusterState | None]:
    try:
        require_current(database)
        state = cluster.probe(database)
    except SetupError as error:
        yield Finding("schema", Verdict.FAILED, str(error))
    except UnavailableError as error:
        remedy = "See that the database has room on its disk, and is neither read-only nor locked."
        yield Finding("schema", Verdict.FAILED, str(error), remedy)
    else:
        yield Finding("schema", Verdict.OK, "It is up to date, and can be written to.")
        return state
    return None


def _check_aggregator(state: ClusterState | None, redis: _RedisState | None) -> Finding:
    if state is None:
        if redis and redis.pin:
            return Finding("aggregator", Verdict.OK, "One is using this Redis.")
        if redis and redis.workers:
            text = "None is using this Redis."
            return Finding("aggregator", Verdict.FAILED, text, _START_AGGREGATOR)
        text = "Without the database, this shows only once a worker has joined."
        return Finding("aggregator", Verdict.SKIPPED, text)
    if not state.has_aggregator:
        if redis and redis.pin:
            text = "None is using this database, though one has just used this Redis."
            remedy = "Unless it has just stopped, set PLYMILL_DATABASE_URL to the cluster's."
            return Finding("aggregator", Verdict.FAILED, text, remedy)
        return Finding("aggregator", Verdict.FAILED, "None is running.", _START_AGGREGATOR)
    if state.slots is None or (state.engine and redis and not redis.pin):
        text = "One is running, but it is not using this Redis."
        remedy = "Give every role the same PLYMILL_REDIS_URL, and see that Redis answers there."
        return Finding("aggregator", Verdict.FAILED, text, remedy)
    return Finding("aggregator", Verdict.OK, f"{len(state.aggregators)} running.")


def _check_workers(redis: _RedisState | None, pin: EngineId | None) -> Finding:
    if redis is None:
        return Finding("workers", Verdict.SKIPPED, "Only Redis knows of them.")
    slots: Counter[EngineId] = Counter()
    for worker in redis.workers:
        slots[worker.engine] += worker.slots
    if not slots:
        remedy = f"Start one with `plymill worker`{f', on a machine with {pin}' if pin else ''}."
        return Finding("workers", Verdict.FAILED, "None is running.", remedy)
    engines = ", ".join(f"{counted(n, 'slot')} of {engine}" for engine, n in slots.items())
    text = f"{len(redis.workers)} running, with {engines}."
    if pin and slots.keys() != {pin}:
        verdict = Verdict.WARNING if pin in slots else Verdict.FAILED
        return Finding("workers", verdict, text, f"Only {pin} gets new work. Give the others that.")
    return Finding("workers", Verdict.OK, text)


def _check_releases(redis: _RedisState) -> Iterator[Finding]:
    workers, aggregators = {each.protocol for each in redis.workers}, redis.protocols
    if workers and aggregators and workers != aggregators:
        verdict = Verdict.WARNING if workers & aggregators else Verdict.FAILED
        theirs, others = (" and ".join(sorted(each)) for each in (workers, aggregators))
        text = f"Workers have protocol {theirs}, and aggregators {others}."
        remedy = "Only roles with the same protocol work together. Give all the same release."
        yield Finding("releases", verdict, text, remedy)


def _check_pin(settings: Settings, engine: EngineId, pin: EngineId) -> Finding:
    if engine == pin:
        return Finding("pin", Verdict.OK, "This machine has the cluster's engine.")
    return Finding(
        "pin",
        _engine_trouble(settings),
        f"The cluster is pinned to {pin}, so a worker here would get no new work.",
        "Install that engine here, or move the pin with `plymill engine pin`.",
    )
