import json

from ops.harness.scripted_engine import ScriptedEngine
from ops.harness.waiting import wait_for
from plymill.cluster.broker import STREAM


def test_redis_restarted_empty(rig, mid_batch):
    cluster = rig.cluster
    with mid_batch() as batch:
        cluster.stop("redis")

        assert "Redis" in wait_for(lambda: cluster.batch(batch)["stalled"], "the stall")
        cluster.start_again("redis")


def test_redis_restarted_from_an_old_snapshot(rig, mid_batch):
    cluster = rig.cluster
    with mid_batch() as batch:
        cluster.redis.save()
        cluster.wait_for_games(batch, cluster.batch(batch)["games"]["done"] + 1)
        cluster.crash("redis")
        (cluster.folder / "dump.rdb").unlink()


def test_redis_flushed(rig, mid_batch):
    with mid_batch():
        rig.cluster.redis.flushall()


def test_redis_full(rig, mid_batch):
    cluster = rig.cluster
    with mid_batch() as batch:
        cluster.redis.config_set("maxmemory", 1)
        wait_for(lambda: cluster.batch(batch)["stalled"], "the stall")
        accepted_meanwhile = cluster.submit("1. a3 h6 *", depth=1)
        cluster.redis.config_set("maxmemory", 0)

    assert [record["status"] for record in cluster.records(accepted_meanwhile)] == ["done"]


def test_a_worker_outlives_a_redis_that_fills_up_as_it_takes_a_task(rig):
    cluster = rig.cluster
    properties = {"delivery_tag": "last", "delivery_info": {"exchange": "", "routing_key": "live"}}
    task = json.dumps({"body": "", "headers": {}, "properties": properties})
    refusals = cluster.log("worker").count("OutOfMemoryError")

    cluster.redis.pipeline().lpush("live", task).config_set("maxmemory", 1).execute()
    wait_for(lambda: cluster.log("worker").count("OutOfMemoryError") > refusals, "the refusal", 30)
    cluster.redis.config_set("maxmemory", 0)

    batch = cluster.submit("1. h3 a6 *", depth=1)
    assert [record["status"] for record in cluster.records(batch, 60)] == ["done"]


def test_results_that_come_twice_late_or_garbled_change_nothing(rig, mid_batch):
    cluster, seen = rig.cluster, {}

    def overhear_results():
        seen.update(cluster.redis.xrange(STREAM))
        return len(seen) >= 4

    def repeat_them():
        for fields in seen.values():
            cluster.redis.xadd(STREAM, fields)

    with mid_batch() as batch:
        wait_for(overhear_results, "results", pause=0.002)
        repeat_them()
        cluster.redis.xadd(STREAM, {"json": json.dumps({"kind": "result", "key": "?"})})
    records = cluster.records(batch)
    wait_for(lambda: cluster.metric("plymill_queue_depth") == 0, "fresh metrics")
    nodes = cluster.metric("plymill_nodes_total")
    repeat_them()
    wait_for(lambda: not cluster.redis.xlen(STREAM), "the stream to drain")

    assert cluster.records(batch) == records
    assert cluster.metric("plymill_nodes_total") == nodes


def test_a_worker_with_another_engine_is_turned_away(rig, mid_batch, tmp_path):
    cluster, stranger = rig.cluster, ScriptedEngine(tmp_path, name="Scripted 2")
    with mid_batch():
        cluster.start("worker2", "--jobs", 1, engine=stranger.path)
        assert cluster.running.pop("worker2").wait(60) == 2

    assert "pinned to Scripted 1, and this worker has Scripted 2" in cluster.log("worker2")
