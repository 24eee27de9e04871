"""A cluster on one machine, each role a process that can be killed and started again."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import httpx
import psutil
import redis
from prometheus_client.parser import text_string_to_metric_families

from ops.harness.network import Network
from ops.harness.ports import spare_port
from ops.harness.waiting import wait_for
from plymill.cluster.ledger import keys
from plymill.cluster.ledger.database import Database
from plymill.cluster.listening import LOOPBACK
from plymill.engine.launcher import bound_command
from plymill_cli.cluster.supervisor import plymill_command
from plymill_migrations.schema import upgrade

Json = dict[str, Any]


def environment(**settings: object) -> dict[str, str]:
    """Return this process's variables, with *settings* as the only ones of plymill's."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PLYMILL_")}
    return kept | {f"PLYMILL_{name.upper()}": str(value) for name, value in settings.items()}


def patched_command(patch: str, *arguments: object) -> list[str]:
    """Return a command of plymill's that first runs the Python in *patch*, if there is any."""
    if not patch:
        return plymill_command(*arguments)
    program = f"{patch}\nfrom plymill_cli.main import main\nmain()"
    return [sys.executable, "-c", program, *map(str, arguments)]


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Cluster:
    """Roles are named by their kind and any number: `redis`, `api`, `aggregator`, `worker2`.

    They run on loopback, or each on the host of its name in a *network*.
    """

    def __init__(
        self,
        folder: Path,
        database_url: str | None = None,
        network: Network | None = None,
        *,
        has_schema: bool = True,
        **settings: object,
    ) -> None:
        self._network = network
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.redis_port, self.api_port = spare_port(), spare_port()
        self.redis_url = f"redis://{self._address('redis')}:{self.redis_port}/0"
        self.database_url = database_url or f"sqlite:///{folder / 'ledger.sqlite'}"
        self.url = f"http://{self._address('api')}:{self.api_port}"
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        self.redis: Any = redis.Redis.from_url(self.redis_url)
        self.api_ports = {"api": self.api_port}
        self.metrics_ports: dict[str, int] = {}
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        self.settings = {
            "data_dir": folder / "data",
            "database_url": self.database_url,
            "redis_url": self.redis_url,
            "cpus": "none",
        } | settings
        #: Python that roles run first from now on, to pass for another release.
        self.patch = ""
        self._started_with: dict[str, tuple[tuple[object, ...], dict[str, object]]] = {}
        self._seen: set[psutil.Process] = set()
        if has_schema:
            with closing(Database(self.database_url)) as database:
                upgrade(database)

    def start_all(self, *slots: int) -> None:
        """Start each role, with a worker for each number of *slots*, and wait until they work."""
        for role in ("redis", "api", "aggregator"):
            self.start(role)
        for number, jobs in enumerate(slots, 1):
            self.start(f"worker{number}", "--jobs", jobs)
        self.wait_for_api()
        self.wait_for_slots(sum(slots))

    def start(self, role: str, *arguments: object, **settings: object) -> None:
        self._started_with[role] = (arguments, settings)
        variables = self.settings | settings
        if role.startswith("worker"):
            # As on another machine, it shares nothing but Redis.
            variables |= {"data_dir": self.folder / role, "database_url": ""}
        command = [*self.command(role), *map(str, arguments)]
        if self._network:
            command = self._network.on(role, command)
        with (self.folder / f"{role}.log").open("ab") as log:
            self.running[role] = subprocess.Popen(
                bound_command(command, death_signal=signal.SIGKILL),
                env=environment(**variables),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        if role == "redis":
            wait_for(self._redis_answers, "Redis")

    def start_again(self, role: str) -> None:
        arguments, settings = self._started_with[role]
        self.start(role, *arguments, **settings)

    def stop(self, role: str, how: signal.Signals = signal.SIGKILL) -> int:
        """End a role, and return its exit status."""
        self.descendants(role)
        process = self.running.pop(role)
        process.send_signal(how)
        return process.wait(60)

    def crash(self, role: str) -> None:
        self.stop(role)
        self.start_again(role)

    def close(self) -> None:
        for role in list(self.running):
            self.stop(role)
        for process in self._seen:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.http.close()
        self.redis.close()

    def descendants(self, role: str) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            found = psutil.Process(self.running[role].pid).children(recursive=True)
            self._seen.update(found)
            return [process for process in found if is_alive(process)]
        return []

    def engines(self) -> list[psutil.Process]:
        """Return the engines, which are the workers' grandchildren."""
        found = []
        for role in (role for role in self.running if role.startswith("worker")):
            for process in self.descendants(role):
                with suppress(psutil.NoSuchProcess):
                    found += [process] * (process.ppid() != self.running[role].pid)
        return found

    def orphans(self) -> list[psutil.Process]:
        """Return the processes that have outlived the role that they were seen under."""
        owned = {process for role in self.running for process in self.descendants(role)}
        return [process for process in self._seen - owned if is_alive(process)]

    def log(self, role: str) -> str:
        return (self.folder / f"{role}.log").read_text()

    def metric(self, name: str, role: str = "aggregator", **labels: str) -> float | None:
        """Return the sum of the samples that have these *labels*, or None if there are none."""
        try:
            text = self.http.get(f"http://{LOOPBACK}:{self.metrics_ports[role]}/metrics").text
        except httpx.TransportError:
            return None
        values = [
            sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        ]
        return sum(values) if values else None

    def wait_for_api(self, role: str = "api") -> None:
        url = f"http://{self._address(role)}:{self.api_ports[role]}/readyz"
        wait_for(lambda: self._get(url), "the API")

    def wait_for_slots(self, slots: int) -> None:
        wait_for(lambda: self.metric("plymill_engine_slots") == slots, f"{slots} slots")

    def new_key(self, name: str = "test") -> dict[str, str]:
        """Return the header of a new key. From the first one on, every request needs one."""
        with closing(Database(self.database_url)) as database:
            return {"Authorization": f"Bearer {keys.create(database, name)[1]}"}

    def submit(self, games: str | bytes, **options: Any) -> str:
        answer = self.http.post("/v1/batches", content=games, params=options)
        return str(answer.raise_for_status().json()["id"])

    def batch(self, batch_id: str) -> Json:
        """Return the batch, once the API and its database answer."""
        return wait_for(lambda: self._get(f"/v1/batches/{batch_id}"), "an answer from the API")

    def wait_for_games(self, batch_id: str, done: int, seconds: float = 60) -> None:
        wait_for(lambda: self.batch(batch_id)["games"]["done"] >= done, f"{done} games", seconds)

    def records(self, batch_id: str, seconds: float = 120) -> list[Json]:
        """Wait for the batch's end, and return its records as a local run would give them."""
        wait_for(lambda: self.batch(batch_id)["finished_at"], "the batch's end", seconds, 0.2)
        lines = self.http.get(f"/v1/batches/{batch_id}/results").raise_for_status().content
        records = map(json.loads, lines.splitlines())
        return [{key: value for key, value in each.items() if key != "id"} for each in records]

    def command(self, role: str) -> list[str]:
        match role.rstrip("0123456789"):
            case "redis":
                address = ["--bind", self._address(role), "--port", str(self.redis_port)]
                storage = ["--dir", str(self.folder), "--save", ""]
                return [
                    "/usr/bin/env",
                    "redis-server",
                    *address,
                    *storage,
                    "--protected-mode",
                    "no",
                ]
            case "api":
                port = self.api_ports.setdefault(role, spare_port())
                return self._plymill("serve", "--host", self._address(role), "--port", port)
            case "aggregator":
                port = self.metrics_ports.setdefault(role, spare_port())
                return self._plymill("aggregator", "--metrics-port", port)
            case other:
                return self._plymill(other)

    def _plymill(self, *arguments: object) -> list[str]:
        return patched_command(self.patch, *arguments)

    def _address(self, role: str) -> str:
        return self._network.addresses[role] if self._network else LOOPBACK

    def _get(self, path: str) -> Json | None:
        with suppress(httpx.TransportError):
            answer = self.http.get(path)
            if answer.status_code != httpx.codes.SERVICE_UNAVAILABLE:
                return dict(answer.raise_for_status().json())
        return None

    def _redis_answers(self) -> bool:
        try:
            return bool(self.redis.ping())
        except redis.ConnectionError as error:
            return isinstance(error, redis.AuthenticationError)
