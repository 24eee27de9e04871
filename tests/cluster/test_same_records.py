"""With the real Stockfish: a report does not depend on where, or beside what, it was made."""

import pytest

from ops.harness.games import calm_records
from ops.harness.waiting import wait_for

GAMES = [
    '[White "Réti"]\n\n1. e4 c6 2. d4 d5 3. Nc3 dxe4 4. Nxe4 Nf6 5. Qd3 e5 6. dxe5 Qa5+ 7. Bd2 '
    "Qxe5 8. O-O-O Nxe4 9. Qd8+ Kxd8 10. Bg5+ Kc7 11. Bd8# 1-0\n\n",
    '[White "Same opening"]\n\n1. e4 c6 2. d4 d5 3. Nc3 dxe4 *\n\n',
    '[White "Illegal"]\n\n1. e4 e4 *\n\n',
    '[White "Forfeit"]\n[Result "1-0"]\n\n1-0\n\n',
    '[Variant "Chess960"]\n[FEN "1r4kr/pp3ppp/8/8/8/8/PP3PPP/1R4KR b HBhb - 0 20"]\n\n'
    "20... O-O 21. O-O-O *\n\n",
]
BATCH = "".join(GAMES)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    records = calm_records(BATCH, tmp_path_factory.mktemp("local"), "--jobs", 2)
    statuses = [record["status"] for record in records]
    assert statuses == ["done", "done", "rejected", "no_moves", "done"]
    return records


def test_one_slot_gives_what_two_give_with_the_cache_cold_or_warm(local, tmp_path):
    cold = calm_records(BATCH, tmp_path, "--jobs", 1)
    warm = calm_records(BATCH, tmp_path, "--jobs", 1)

    assert cold == warm == local


def test_a_cluster_gives_the_records_of_a_local_run(local, new_cluster, database_url):
    cluster = new_cluster(database_url)
    cluster.start_all(2 if database_url.startswith("postgresql") else 1)

    def settled(name, **labels):
        done = sum(cluster.batch(each)["games"]["done"] for each in batches) + 1
        wait_for(lambda: cluster.metric("plymill_games_total", status="done") == done, "metrics")
        used = cluster.http.get("/v1/usage").json()["nodes"]
        wait_for(lambda: cluster.metric("plymill_nodes_total") == used, "the nodes")
        return cluster.metric(name, **labels)

    alone = cluster.http.post("/v1/games", params={"wait": 60}, content=GAMES[1]).json()
    del alone["id"]
    assert alone == local[1] | {"index": 0}

    batches = [cluster.submit(BATCH)]
    assert cluster.records(batches[0]) == local
    nodes = settled("plymill_nodes_total")
    assert 0 < nodes <= sum(record["engine"]["nodes"] for record in local if record["engine"])

    batches.append(cluster.submit(BATCH))
    assert cluster.records(batches[1]) == local
    assert settled("plymill_nodes_total") == nodes
    assert cluster.metric("plymill_positions_total", source="cache") > 0
    assert cluster.metric("plymill_queue_depth") == 0
