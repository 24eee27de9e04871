import socket
from contextlib import closing
from functools import partial

from ops.harness.games import random_games
from ops.harness.waiting import wait_for
from plymill.cluster.ledger import batches
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.intake import CHUNK_GAMES
from plymill.cluster.ledger.keys import KEYLESS


def batch_ids(cluster):
    return [batch["id"] for batch in cluster.http.get("/v1/batches").json()["batches"]]


def test_postgresql_restarted(rig, mid_batch, postgres):
    cluster = rig.cluster
    with mid_batch():
        postgres.crash()
        try:
            refusal = cluster.http.post("/v1/batches", content="1. e4 *")
            readiness = cluster.http.get("/readyz")
            assert cluster.http.get("/readyz?write=false").status_code == 503
            wait_for(lambda: "database cannot be used" in cluster.log("aggregator"), "the outage")
        finally:
            postgres.start()

    assert (refusal.status_code, readiness.status_code) == (503, 503)
    assert refusal.headers["Retry-After"]


def test_the_api_killed_in_an_upload_stores_nothing(rig, mid_batch, fresh_games):
    cluster, body = rig.cluster, fresh_games.encode()
    with mid_batch():
        before = batch_ids(cluster)
        with socket.create_connection(("127.0.0.1", cluster.api_port)) as upload:
            head = f"POST /v1/batches HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}"
            upload.sendall(f"{head}\r\nExpect: 100-continue\r\n\r\n".encode())
            assert b"100 Continue" in upload.recv(100)
            upload.sendall(body[: len(body) // 2])
            cluster.crash("api")
        cluster.wait_for_api()

        assert batch_ids(cluster) == before


def test_a_big_upload_outlives_the_api_after_its_202_and_a_killed_reader(rig):
    cluster = rig.cluster
    forfeits = "".join(f'[White "{number}"]\n\n1-0\n\n' for number in range(10 * CHUNK_GAMES))
    games = forfeits + random_games(1, plies=2)

    batch = cluster.submit(games, depth=1)
    cluster.stop("api")
    with closing(Database(cluster.database_url)) as database:
        stored = partial(batches.get, database, KEYLESS, batch)
        wait_for(lambda: stored().games.total > CHUNK_GAMES, "a reader's commit", pause=0.01)
        cluster.descendants("aggregator")[0].kill()
        assert stored().status == "reading"
    cluster.start_again("api")

    assert cluster.records(batch) == rig.calm(games, "--depth", 1)
    rig.assert_no_process_is_left()


def test_redis_restarted_empty(rig, mid_batch):
    cluster = rig.cluster
    with mid_batch() as batch:
        cluster.stop("redis")

        assert "Redis" in wait_for(lambda: cluster.batch(batch)["stalled"], "the stall")
        cluster.start_again("redis")


def test_redis_full(rig, mid_batch):
    cluster = rig.cluster
    with mid_batch() as batch:
        cluster.redis.config_set("maxmemory", 1)
        wait_for(lambda: cluster.batch(batch)["stalled"], "the stall")
        accepted_meanwhile = cluster.submit("1. a3 h6 *", depth=1)
        cluster.redis.config_set("maxmemory", 0)

    assert [record["status"] for record in cluster.records(accepted_meanwhile)] == ["done"]
