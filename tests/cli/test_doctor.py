import re
from contextlib import closing

import pytest
from typer.testing import CliRunner

from ops.harness.cluster import environment
from ops.harness.ports import spare_port
from ops.harness.scripted_engine import ScriptedEngine
from plymill.cluster.broker import Broker
from plymill.cluster.ledger import cluster as cluster_state
from plymill.cluster.ledger.database import Database
from plymill.cluster.messages import PROTOCOL, Presence
from plymill.engine import locate
from plymill.planning.unit import EngineId
from plymill_cli.main import app
from tests.support import run

OURS, OTHER = EngineId("Scripted 1", None), EngineId("Scripted 2", None)
SECRET = "s3cret"


class Checkup:
    def __init__(self, status, text):
        self.status, self.text = status, text
        self.verdicts = {name: verdict for verdict, name in re.findall(r"(?m)^(\w+) +(\w+)", text)}
        self.failed = [name for name, verdict in self.verdicts.items() if verdict == "FAILED"]
        assert status == (1 if self.failed else 0), text
        assert SECRET not in text


@pytest.fixture
def doctor(tmp_path, scripted, monkeypatch):
    """Runs the command in this process, as on a machine with only the given settings."""

    def examine(**settings):
        usual = {"data_dir": tmp_path / "doctor", "engine": scripted.path}
        with monkeypatch.context() as patch:
            patch.setattr("os.environ", environment(**usual | settings))
            done = CliRunner().invoke(app, ["doctor"], catch_exceptions=False)
        return Checkup(done.exit_code, done.output)

    return examine


@pytest.fixture
def idle(new_cluster):
    """A cluster with its schema and its Redis, and no role of plymill's."""
    cluster = new_cluster()
    cluster.start("redis")
    cluster.urls = {"redis_url": cluster.redis_url, "database_url": cluster.database_url}
    return cluster


def test_a_laptop_needs_only_an_engine_and_gets_no_files(doctor, tmp_path):
    checkup = doctor()

    assert checkup.verdicts == {"settings": "ok", "engine": "ok", "cluster": "skipped"}
    assert not (tmp_path / "doctor").exists()


def test_a_missing_engine_fails_only_a_machine_that_has_to_search(doctor, monkeypatch, tmp_path):
    monkeypatch.setattr(locate, "DEBIAN_GAMES", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))

    assert doctor(engine="").failed == ["engine"]
    assert "plymill engine install" in doctor(engine="").text
    assert doctor(engine="", server="http://127.0.0.1:1").verdicts["engine"] == "warning"


def test_a_bad_setting_is_named(doctor):
    checkup = doctor(retention_days="soon")

    assert checkup.failed == ["settings"]
    assert "PLYMILL_RETENTION_DAYS" in checkup.text


def test_a_working_cluster_passes_from_every_machine(new_cluster, scripted, doctor, tmp_path):
    cluster = new_cluster(engine=scripted.path)
    cluster.start("redis")
    cluster.start("aggregator")
    cluster.start("worker", "--jobs", 2)
    cluster.wait_for_slots(2)

    done = run("doctor", **cluster.settings)
    at_the_ledger = Checkup(done.returncode, done.stdout + done.stderr)
    at_a_worker = doctor(redis_url=cluster.redis_url)
    other = ScriptedEngine(tmp_path / "other", OTHER.name)
    with_another_engine = doctor(redis_url=cluster.redis_url, engine=other.path)
    on_another_redis = doctor(
        redis_url=cluster.redis_url.removesuffix("0") + "1", database_url=cluster.database_url
    )

    subjects = ["settings", "engine", "redis", "database", "schema", "aggregator", "workers", "pin"]
    assert at_the_ledger.verdicts == dict.fromkeys(subjects, "ok")
    assert "2 slots of Scripted 1" in at_the_ledger.text
    assert at_a_worker.failed == []
    assert at_a_worker.verdicts.items() >= {("database", "skipped"), ("aggregator", "ok")}
    assert with_another_engine.failed == ["pin"]
    assert "plymill engine pin" in with_another_engine.text
    assert on_another_redis.failed == ["aggregator", "workers"]


def test_missing_roles_are_named_with_their_commands(doctor, idle):
    checkup = doctor(**idle.urls)

    assert checkup.failed == ["aggregator", "workers"]
    assert "`plymill aggregator`" in checkup.text
    assert "`plymill worker`" in checkup.text


def test_a_worker_machine_sees_that_no_aggregator_serves_it(doctor, idle):
    with closing(Broker(idle.redis_url)) as broker:
        broker.announce(Presence("lonely", OURS, 1, 0))

    assert doctor(redis_url=idle.redis_url).failed == ["aggregator"]


@pytest.mark.parametrize(("engines", "verdict"), [([OTHER], "FAILED"), ([OURS, OTHER], "warning")])
def test_workers_are_held_against_the_pin(doctor, idle, engines, verdict):
    with closing(Database(idle.database_url)) as database:
        cluster_state.move_pin(database, OURS)
    with closing(Broker(idle.redis_url)) as broker:
        for engine in engines:
            broker.announce(Presence(engine.name, engine, 1, 0))

    assert doctor(**idle.urls).verdicts["workers"] == verdict


@pytest.mark.parametrize(
    ("protocols", "verdict"),
    [([PROTOCOL], None), ([PROTOCOL, "0.0"], "warning"), (["0.0"], "FAILED")],
)
def test_workers_are_held_against_the_aggregators_release(doctor, idle, protocols, verdict):
    with closing(Broker(idle.redis_url)) as broker:
        broker.announce_aggregator()
        for protocol in protocols:
            broker.announce(Presence("worker", OURS, 1, 0, protocol))

    assert doctor(**idle.urls).verdicts.get("releases") == verdict


@pytest.mark.parametrize(
    ("setting", "value", "cure"),
    [("maxmemory-policy", "allkeys-lru", "noeviction"), ("maxmemory", 1, "Raise")],
)
def test_a_redis_that_evicts_or_is_full_fails(doctor, idle, setting, value, cure):
    idle.redis.config_set(setting, value)

    checkup = doctor(**idle.urls)

    assert "redis" in checkup.failed
    assert cure in checkup.text


def test_a_password_is_shown_neither_when_right_nor_when_wrong(doctor, idle, postgres):
    idle.redis.config_set("requirepass", SECRET)
    redis_url = idle.redis_url.replace("//", f"//:{SECRET}@")
    database_url = postgres.new_database()
    password = re.search(r":(\w+)@", database_url)[1]

    right = doctor(redis_url=redis_url, database_url=database_url)
    wrong = doctor(
        redis_url=redis_url.replace(SECRET, f"{SECRET}2"),
        database_url=database_url.replace(password, SECRET),
    )

    assert (right.verdicts["redis"], right.verdicts["database"]) == ("ok", "ok")
    assert password not in right.text
    assert wrong.failed == ["redis", "database"]


def test_a_password_that_breaks_its_url_is_not_shown_either(doctor):
    port = spare_port()

    checkup = doctor(
        redis_url=f"redis://127.0.0.1:{port}/{SECRET}@127.0.0.1",
        database_url=f"postgresql://me:a@{SECRET}@127.0.0.1:{port}/ledger?hostaddr=127.0.0.1",
    )

    assert checkup.failed == ["redis", "database"]
    assert checkup.text.count("Percent-encode") == 2


def test_services_that_are_down_fail(doctor):
    nobody = f"127.0.0.1:{spare_port()}"

    checkup = doctor(redis_url=f"redis://{nobody}", database_url=f"postgresql://me@{nobody}/ledger")

    assert checkup.failed == ["redis", "database"]
    assert checkup.verdicts["workers"] == "skipped"


def test_a_database_without_its_schema_is_told_to_upgrade(doctor, idle, database_url, tmp_path):
    checkup = doctor(redis_url=idle.redis_url, database_url=database_url)

    assert {"database", "schema"} & set(checkup.failed)
    assert "plymill db upgrade" in checkup.text
    assert not (tmp_path / "ledger.sqlite").exists()


def test_a_misspelt_variable_is_a_warning_and_a_foreign_one_is_not(doctor):
    assert doctor(require_keys="true").verdicts["settings"] == "warning"
    assert doctor(port_8000_tcp="tcp://api", service_host="api").verdicts["settings"] == "ok"
