"""Every role is replaced under load, by its own release and by one that searches otherwise."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from ops.harness.games import calm_records, random_games
from ops.harness.nginx import Nginx
from ops.harness.scripted_engine import ScriptedEngine
from ops.harness.waiting import wait_for
from plymill.cluster.ledger.cluster import INCOMPATIBLE_WORKERS
from plymill.cluster.ledger.database import Database

# Its workers get an engine of the same name with other scores, as if they read it otherwise.
NEXT_RELEASE = """
from plymill.planning import unit
unit.RESULT_VERSION += 1
import dataclasses
from plymill.planning.presets import PRESETS
for name, preset in PRESETS.items():
    PRESETS[name] = dataclasses.replace(preset, version=preset.version + 1)
"""
GAMES = random_games(50, plies=10)
# Seconds a search: so slow that the batch outlasts the upgrade, and quick enough to see it go on.
CRAWL, WALK = 0.2, 0.02


def migrate(cluster, *statements):
    with closing(Database(cluster.database_url)) as database, database.migrating() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)


@contextmanager
def steady_requests(proxy, key, batch):
    """Yield the list of the statuses that reads and writes get meanwhile."""
    statuses, has_ended = [], threading.Event()

    def ask():
        # Any server may close an idle connection just as a client takes it up again.
        with proxy.client(**key, Connection="close") as http:
            while not has_ended.wait(0.1):
                statuses.append(http.get(f"/v1/batches/{batch}/results").status_code)
                statuses.append(http.post("/v1/batches", content="1. e4 e4 *").status_code)

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(ask)
        try:
            yield statuses
        finally:
            has_ended.set()
        asking.result()


@pytest.mark.parametrize("patch", ["", NEXT_RELEASE], ids=["same release", "next release"])
def test_no_request_fails_and_each_record_is_that_of_a_calm_run(
    patch, nginx, postgres, new_cluster, tmp_path
):
    old, new = (
        ScriptedEngine(tmp_path / "old"),
        ScriptedEngine(tmp_path / "new", bias=9 * bool(patch)),
    )
    cluster = new_cluster(postgres.new_database(), engine=old.path)
    key = cluster.new_key()
    cluster.http.headers.update(key)
    cluster.start_all(1)

    def set_pace(seconds):
        for engine in (old, new):
            engine.script(seconds=seconds)

    def see_progress():
        done = cluster.batch(batch)["games"]["done"]
        set_pace(WALK)
        cluster.wait_for_games(batch, done + 2)
        set_pace(CRAWL)

    set_pace(CRAWL)
    batch = cluster.submit(GAMES)
    with (
        closing(Nginx(nginx, cluster.folder, [cluster.api_port])) as proxy,
        steady_requests(proxy, key, batch) as statuses,
    ):
        see_progress()
        minor = "UPDATE alembic_version SET version_num = version_num || '.1'"
        migrate(cluster, "ALTER TABLE batches ADD note text", minor)
        cluster.patch = patch
        cluster.start("aggregator2")
        cluster.start("worker2", "--jobs", 1, engine=new.path)
        cluster.start("api2")
        wait_for(lambda: cluster.metric("plymill_held_games", "aggregator2"), "the new aggregator")
        see_progress()
        for role in ("aggregator", "worker1"):
            assert cluster.stop(role, signal.SIGTERM) == 0
            see_progress()
        cluster.wait_for_api("api2")
        proxy.reload(list(cluster.api_ports.values()), down=cluster.api_port)
        assert cluster.stop("api", signal.SIGTERM) == 0
        cluster.http.base_url = cluster.http.base_url.copy_with(port=cluster.api_ports["api2"])
        assert cluster.batch(batch)["games"]["pending"]
        set_pace(0)
        records = cluster.records(batch)

    assert set(statuses) == {200, 202}
    before = calm_records(GAMES, tmp_path / "before", engine=old.path)
    if not patch:
        assert records == before
        return
    after = calm_records(GAMES, tmp_path / "after", patch=patch, engine=new.path)
    origins = {(got == a, got == b) for got, a, b in zip(records, before, after, strict=True)}
    assert origins == {(True, False), (False, True)}


def test_a_role_that_cannot_work_with_the_others_says_so_and_takes_no_work(new_cluster, scripted):
    cluster = new_cluster(engine=scripted.path)
    for role in ("redis", "api", "aggregator"):
        cluster.start(role)
    cluster.patch = NEXT_RELEASE
    cluster.start("worker", "--jobs", 1)
    cluster.wait_for_api()
    batch = cluster.submit("1. e4 *")

    wait_for(lambda: cluster.batch(batch)["stalled"] == INCOMPATIBLE_WORKERS, "the batch to say so")
    wait_for(lambda: "Taking no work" in cluster.log("worker"), "the worker to say so")
    assert "Sending no work" in cluster.log("aggregator")
    assert cluster.engines() == []

    migrate(cluster, "UPDATE alembic_version SET version_num = '9999'")

    for role in ("api", "aggregator"):
        assert cluster.running[role].wait(60) == 2
        assert "of a newer plymill" in cluster.log(role)
