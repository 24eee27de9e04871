"""Who gets the workers, while they have more to do than they can."""

import json
from contextlib import closing

import pytest

from ops.harness.cluster import Cluster
from ops.harness.games import random_games
from ops.harness.scripted_engine import ScriptedEngine
from ops.harness.waiting import wait_for

BACKLOG = 80


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sharing")
    engine = ScriptedEngine(folder / "engine")
    engine.script(seconds=0.04)
    with closing(Cluster(folder, engine=engine.path, log_format="json")) as cluster:
        cluster.start_all(2)
        cluster.http.headers.update(cluster.new_key())
        yield cluster


@pytest.fixture
def backlog(cluster, request):
    batch = cluster.submit(random_games(BACKLOG, seed=len(request.node.name)), depth=3)
    cluster.wait_for_games(batch, 1)
    yield batch
    cluster.http.delete(f"/v1/batches/{batch}")


def test_games_finish_roughly_in_order_and_redis_holds_only_a_window(cluster, backlog):
    cluster.wait_for_games(backlog, 4)

    finished = cluster.http.get(f"/v1/batches/{backlog}/results", params={"after": 0, "limit": 4})

    assert max(json.loads(line)["index"] for line in finished.iter_lines()) <= 5
    assert 0 < max(map(cluster.redis.llen, cluster.redis.keys("bulk.*")), default=1) < 30
    assert wait_for(lambda: cluster.batch(backlog)["eta_seconds"], "an estimate") > 0


def test_a_live_game_overtakes_a_batch(cluster, backlog):
    before = cluster.batch(backlog)["games"]["done"]

    live = cluster.http.post("/v1/games?wait=60&depth=3", content=random_games(1, seed=1000))

    assert live.json()["status"] == "done"
    assert cluster.batch(backlog)["games"]["done"] - before < 10


def test_one_keys_backlog_does_not_starve_anothers_few_games(cluster, backlog):
    own = cluster.http.headers["Authorization"]
    cluster.http.headers.update(cluster.new_key())
    try:
        few = cluster.records(cluster.submit(random_games(4, seed=3000), depth=3))
    finally:
        cluster.http.headers["Authorization"] = own

    assert [record["status"] for record in few] == ["done"] * 4
    assert cluster.batch(backlog)["games"]["done"] < 20


def test_logs_are_one_json_object_an_event_with_the_ids(cluster, backlog):
    wait_for(lambda: f"{backlog}-" in cluster.log("aggregator"), "a game's end in the log")
    events = {
        role: [json.loads(line) for line in cluster.log(role).splitlines()]
        for role in ("api", "aggregator", "worker1")
    }

    assert any(event.get("batch") == backlog for event in events["api"])
    assert any(event.get("game", "").startswith(backlog) for event in events["aggregator"])
    assert {event["role"] for event in events["worker1"]} == {"worker"}
