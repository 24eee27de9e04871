"""The cluster that `plymill up` runs: what is checked first, which roles start, what is shown."""

import secrets
import shlex
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Self

import httpx

from plymill.cluster.broker import Broker
from plymill.cluster.ledger import aggregators, cluster, keys
from plymill.cluster.ledger.database import Database
from plymill.cluster.listening import LOOPBACK, free_port
from plymill.engine.cpus import place
from plymill.engine.locate import Installation, find_engine
from plymill.model.errors import SetupError
from plymill.model.text import counted
from plymill.reading.limits import Limits
from plymill.settings import FLOWER_LOGIN_FILE, PRIVATE_REDIS_FILE, Policy, Settings, load
from plymill_cli.cluster.supervisor import Supervisor, lock_data_folder, plymill_command
from plymill_cli.messages import say
from plymill_cli.resources import tell_of_copy
from plymill_migrations.schema import upgrade

START_SECONDS = 120.0
POLL_SECONDS = 0.2
LAST_ADDRESS_FILE = "up.redis"


@dataclass(frozen=True, slots=True)
class Ports:
    api: int
    metrics: int
    flower: int | None

    @classmethod
    def free(cls, api: int, metrics: int, flower: int | None) -> Self:
        chosen = [port for port in (api, metrics, flower) if port]
        if len(set(chosen)) < len(chosen):
            raise SetupError("The API, the metrics and Flower each need a port of their own.")
        return cls(
            free_port(api, "--port"),
            free_port(metrics, "--metrics-port"),
            None if flower is None else free_port(flower, "--flower-port"),
        )

    @property
    def api_url(self) -> str:
        return f"http://{LOOPBACK}:{self.api}"

    @property
    def flower_url(self) -> str:
        return f"http://{LOOPBACK}:{self.flower}"


@contextmanager
def local_cluster(
    settings: Settings, ports: Ports, jobs: int | None, *, sends_games: bool = False
) -> Iterator[bool]:
    """Run every role. Once the cluster can search, yield whether its requests need a key."""
    # A bad setting is reported once, here, and not by each role.
    load(Limits)
    load(Policy)
    if settings.redis_url:
        # The roles would wait for a Redis that does not answer.
        with closing(Broker(settings.redis_url)) as broker:
            broker.pin()
    engine, slots = find_engine(settings), place(jobs, settings.cpus).slots
    with ExitStack() as stack:
        stack.enter_context(lock_data_folder(settings))
        with closing(Database(settings.ledger_url())) as database:
            upgrade(database, is_asked=False, on_copy=tell_of_copy)
            needs_key = keys.any_made(database)
            if needs_key and sends_games:
                _require_key(settings, database)
            _take_over(settings, database, engine)
        roles = []
        shared: dict[str, object] = {"engine": str(engine.path)}
        if not settings.redis_url:
            shared["redis_url"], command = stack.enter_context(private_redis(settings))
            roles.append(("Redis", command))
        if "log_level" not in settings.model_fields_set:
            shared["log_level"] = "warning"
        roles += [
            ("aggregator", plymill_command("aggregator", "--metrics-port", ports.metrics)),
            ("worker", plymill_command("worker", "--jobs", slots)),
            ("API", plymill_command("serve", "--port", ports.api)),
        ]
        if ports.flower:
            settings.required_flower_login()
            shared["flower_url"] = settings.flower_url or ports.flower_url
            roles.append(("Flower", plymill_command("flower", "--port", ports.flower)))
        say(f"Starting {counted(slots, 'slot')} of {engine.identity.name}.")
        stack.enter_context(Supervisor(settings.model_copy(update=shared), roles).running())
        _wait_until_ready(ports)
        _show_addresses(settings, ports)
        yield needs_key


def redis_program() -> str | None:
    return shutil.which("redis-server") or shutil.which("valkey-server")


@contextmanager
def private_redis(settings: Settings) -> Iterator[tuple[str, list[str]]]:
    """Yield the URL and the command of a Redis that keeps nothing and that only we can use."""
    program = redis_program()
    if program is None:
        raise SetupError(
            "redis-server was not found. Install Redis with your package manager, "
            "or name a running one in PLYMILL_REDIS_URL."
        )
    port, password = _redis_address(settings)
    url = f"redis://:{password}@{LOOPBACK}:{port}/0"
    # In a file, as any user can read a command line.
    config = f'bind {LOOPBACK}\nport {port}\nrequirepass {password}\nsave ""\ndbfilename {port}\n'
    with ExitStack() as stack:
        for name, text in ((PRIVATE_REDIS_FILE, url), ("redis.conf", config)):
            path = settings.write_secret(name, text)
            stack.callback(path.unlink, missing_ok=True)
        yield url, [program, str(path)]


def _redis_address(settings: Settings) -> tuple[int, str]:
    """Return a port and a password: the last ones if it can, for a worker that is still there."""
    with suppress(OSError, ValueError, SetupError):
        last_port, password = settings.data_file(LAST_ADDRESS_FILE).read_text().split()
        return free_port(int(last_port), "--redis-url"), password
    port, password = free_port(0, "--redis-url"), secrets.token_hex(16)
    settings.write_secret(LAST_ADDRESS_FILE, f"{port} {password}")
    return port, password


def _require_key(settings: Settings, database: Database) -> None:
    if not keys.caller_with(database, (settings.api_key or "").strip()):
        place = (
            "" if settings.database_url else f" --data-dir {shlex.quote(str(settings.data_dir))}"
        )
        fault = "holds none of its active keys" if settings.api_key else "is not set"
        raise SetupError(
            f"This ledger has keys, so games need one, and PLYMILL_API_KEY {fault}. "
            f"Set it to a key. `plymill keys create NAME{place}` makes one."
        )


def _take_over(settings: Settings, database: Database, engine: Installation) -> None:
    moved = 0
    if not settings.redis_url:
        _require_no_other_cluster(database)
        # No other engine will ever join this cluster.
        cluster.move_pin(database, engine.identity)
        moved = cluster.move_unfinished(database, engine.identity)
    if positions := sum(cluster.figures(database).pending_positions.values()):
        say(f"Going on with earlier batches, whose {positions:,} positions come first.")
        if moved:
            say(f"They were accepted for another engine, and go on with {engine.identity}.")


def _require_no_other_cluster(database: Database) -> None:
    """A cluster on another Redis would share our games and not our workers."""
    # The lease of a cluster that was killed runs out by itself.
    deadline = time.monotonic() + aggregators.LEASE_SECONDS + 1
    while cluster.read_state(database).has_aggregator:
        if time.monotonic() > deadline:
            raise SetupError(
                f"A running cluster uses {database.name}. To join it, set its PLYMILL_REDIS_URL."
            )
        time.sleep(POLL_SECONDS)


def _wait_until_ready(ports: Ports) -> None:
    deadline = time.monotonic() + START_SECONDS
    reason = "The API does not answer."
    with httpx.Client(trust_env=False) as http:
        while time.monotonic() < deadline:
            with suppress(httpx.HTTPError):
                answer = http.get(f"{ports.api_url}/readyz").raise_for_status()
                if not (reason := answer.json()["stalled"]):
                    if ports.flower:
                        http.get(f"{ports.flower_url}/healthcheck")
                    return
            time.sleep(POLL_SECONDS)
    raise SetupError(f"The cluster did not start. {reason or 'Flower does not answer.'}")


def _show_addresses(settings: Settings, ports: Ports) -> None:
    say(f"  API      {ports.api_url}")
    say(f"  Metrics  http://{LOOPBACK}:{ports.metrics}/metrics")
    if ports.flower:
        # What is not a terminal may be a log.
        if sys.stderr.isatty():
            login = settings.required_flower_login()
        elif settings.flower_login:
            login = "as in PLYMILL_FLOWER_LOGIN"
        else:
            login = f"in {settings.data_dir / FLOWER_LOGIN_FILE}"
        say(f"  Flower   {ports.flower_url}  (login {login})")
