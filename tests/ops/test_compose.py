"""docker-compose.yml, as Compose reads it. No container runs: its commands do, as processes."""

import json
import os
import re
import shutil
import signal
import stat
import subprocess
from contextlib import ExitStack, closing

import httpx
import psycopg
import pytest
from psycopg import sql

from ops.harness.cluster import environment
from ops.harness.ports import spare_port
from ops.harness.postgres import Postgres, find_program
from ops.harness.waiting import wait_for
from plymill.cluster.listening import LOOPBACK
from plymill.engine.launcher import bound_command
from plymill_cli.cluster.supervisor import plymill_command
from tests.support import OPERA, ROOT

PASSWORDS = ["POSTGRES_PASSWORD", "REDIS_PASSWORD", "FLOWER_PASSWORD", "GRAFANA_PASSWORD"]
RUNBOOK = (ROOT / "docs" / "operations.md").read_text()


def read_compose(command, folder):
    return subprocess.run(
        [*command, "config", "--format", "json"],
        cwd=folder,
        env={name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ},
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy of the file, with the passwords that the runbook's own command makes."""
    folder = tmp_path_factory.mktemp("compose")
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (one_liner,) = (line for line in RUNBOOK.splitlines() if "> .env" in line)
    subprocess.run(["sh", "-c", one_liner], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def whole_file(compose_command, project):
    read = read_compose(compose_command, project)
    assert (read.returncode, read.stderr) == (0, "")
    return json.loads(read.stdout)


@pytest.fixture(scope="module")
def services(whole_file):
    return whole_file["services"]


def test_the_runbook_makes_different_passwords_that_only_their_owner_can_read(project):
    secrets = dict(line.split("=") for line in (project / ".env").read_text().split())

    assert list(secrets) == PASSWORDS
    assert len({secret for secret in secrets.values() if len(secret) >= 32}) == len(PASSWORDS)
    assert stat.S_IMODE((project / ".env").stat().st_mode) == 0o600


@pytest.mark.parametrize("missing", PASSWORDS)
def test_no_password_has_a_default(compose_command, tmp_path, missing):
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    (tmp_path / ".env").write_text("".join(f"{name}=x\n" for name in PASSWORDS if name != missing))

    read = read_compose(compose_command, tmp_path)

    assert read.returncode != 0
    assert missing in read.stderr


def test_no_password_is_on_a_command_line(services, project):
    commands = str([(each.get("command"), each.get("healthcheck")) for each in services.values()])

    for line in (project / ".env").read_text().split():
        assert line.partition("=")[2] not in commands


def test_starting_the_services_migrates_no_database(services):
    assert services["migrate"]["command"] == ["db", "prepare"]


def test_nothing_is_published_beyond_loopback(services):
    published = {
        (name, port.get("host_ip"))
        for name, service in services.items()
        for port in service.get("ports", [])
    }

    assert published == {(name, LOOPBACK) for name in ("api", "flower", "prometheus", "grafana")}


def test_every_lasting_service_has_a_health_check(services):
    assert [name for name, service in services.items() if "healthcheck" not in service] == [
        "migrate"
    ]


def test_workers_can_scale_and_have_no_way_to_the_database(services):
    worker = services["worker"]

    assert not worker.keys() & {"container_name", "hostname", "ports", "volumes"}
    assert "--jobs" in worker["command"]
    assert services["postgres"]["environment"]["POSTGRES_PASSWORD"] not in json.dumps(worker)
    assert not worker["networks"].keys() & services["postgres"]["networks"].keys()


def test_what_is_mounted_exists(services, project):
    mounts = [mount for service in services.values() for mount in service.get("volumes", [])]
    sources = [os.path.relpath(m["source"], project) for m in mounts if m["type"] == "bind"]

    assert sources
    assert [source for source in sources if not (ROOT / source).is_dir()] == []


def test_the_image_does_not_run_as_root(services):
    dockerfile = (ROOT / services["worker"]["build"]["dockerfile"]).read_text()

    assert int(re.findall(r"(?m)^USER (\S+)", dockerfile)[-1]) != 0
    assert not any("user" in service for service in services.values())


class Stack:
    """Runs services as processes. Only hosts, ports, the engine and the data folder differ."""

    def __init__(self, services, folder, engine, postgres_port):
        self._services, self._folder, self._engine = services, folder, engine
        self.ports = {port: spare_port() for port in (6379, 8000, 9808, 9809, 5555)}
        self.ports[5432] = postgres_port
        self.running = {}

    def here(self, text):
        text = re.sub(r"(?<=@)(postgres|redis)(?=:)|0\.0\.0\.0", LOOPBACK, text)
        return re.sub(r"\b[0-9]{4}\b", lambda port: str(self.ports[int(port[0])]), text)

    def variables(self, name):
        given = {key: self.here(text) for key, text in self._services[name]["environment"].items()}
        # On 0.0.0.0 the API always asks for a key.
        usual = environment(data_dir=self._folder / name, engine=self._engine, require_key=True)
        return usual | given

    def command(self, name):
        words = [self.here(word) for word in self._services[name]["command"]]
        if name == "redis":
            [mount] = self._services[name]["configs"]
            words[words.index(mount["target"])] = str(self._folder / mount["source"])
            return ["/usr/bin/env", *words, "--bind", LOOPBACK, "--port", str(self.ports[6379])]
        return plymill_command(*words)

    def run(self, name, *arguments):
        """As `docker compose run`."""
        command = plymill_command(*arguments) if arguments else self.command(name)
        return subprocess.check_output(command, env=self.variables(name), text=True)

    def start(self, name):
        self.running[name] = subprocess.Popen(
            bound_command(self.command(name), death_signal=signal.SIGKILL),
            env=self.variables(name),
            cwd=self._folder,
        )

    def is_healthy(self, name):
        _, program, *words = map(self.here, self._services[name]["healthcheck"]["test"])
        path = plymill_command()[0] if program == "python" else find_program(program)
        return subprocess.run([path, *words], env=self.variables(name), cwd=ROOT).returncode == 0

    def stop(self, name):
        self.running[name].terminate()
        return self.running[name].wait(60)

    def close(self):
        for process in self.running.values():
            process.kill()
            process.wait()


@pytest.fixture
def stack(whole_file, services, scripted, tmp_path):
    for name, config in whole_file["configs"].items():
        (tmp_path / name).write_text(config["content"])
    wanted = services["postgres"]["environment"]
    with ExitStack() as cleanup:
        # A server of its own, made into what the image makes of these variables.
        server = cleanup.enter_context(closing(Postgres()))
        with psycopg.connect(server.new_database(), autocommit=True) as connection:
            user, database = map(sql.Identifier, (wanted["POSTGRES_USER"], wanted["POSTGRES_DB"]))
            password = wanted["POSTGRES_PASSWORD"]
            connection.execute(sql.SQL("ALTER ROLE {} PASSWORD {}").format(user, password))
            connection.execute(sql.SQL("CREATE DATABASE {}").format(database))
            port = connection.info.port
        yield cleanup.enter_context(closing(Stack(services, tmp_path, scripted.path, port)))


def test_the_first_run_analyses_a_game_and_stops_cleanly(services, stack):
    roles = ["worker", "aggregator", "api", "flower"]
    (first_key,) = re.findall(r"(?m)^docker compose run --rm (\w+) (keys create \w+)", RUNBOOK)
    stack.start("redis")
    for name in ("postgres", "redis"):
        wait_for(lambda name=name: stack.is_healthy(name), name)
    assert not stack.is_healthy("worker")
    stack.run("migrate")
    key = stack.run(first_key[0], *first_key[1].split()).strip()
    for name in roles:
        stack.start(name)
    for name in reversed(roles):
        wait_for(lambda name=name: stack.is_healthy(name), name, pause=0.5)

    login = tuple(services["flower"]["environment"]["PLYMILL_FLOWER_LOGIN"].split(":"))
    with httpx.Client(trust_env=False, timeout=90) as http:
        games, flower = map(stack.here, ("http://0.0.0.0:8000/v1/games", "http://0.0.0.0:5555"))
        keyed = {"Authorization": f"Bearer {key}"}
        record = http.post(games, params={"wait": 60}, content=OPERA, headers=keyed).json()
        assert (record["status"], len(record["moves"])) == ("done", 33)
        assert http.post(games, content=OPERA).status_code == 401
        assert [http.get(flower, auth=auth).status_code for auth in (None, login)] == [401, 200]

    assert [stack.stop(name) for name in roles] == [0] * len(roles)
    assert not stack.is_healthy("api")
