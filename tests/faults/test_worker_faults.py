import pytest

from ops.harness.cluster import is_alive
from ops.harness.waiting import wait_for

# A game whose first search, and no other game's, holds this text.
POISON = "4k3/8/8/8/8/8/Q7/4K3"
POISONED_GAME = f'[FEN "{POISON} w - - 0 1"]\n\n1. Qa4+ Ke7 *\n\n'


def test_a_frozen_engine_is_killed_and_replaced(rig, mid_batch):
    with mid_batch():
        engine = rig.cluster.engines()[0]
        engine.suspend()
        wait_for(lambda: not is_alive(engine), "the frozen engine to be killed", 30)


def test_a_batch_says_so_while_all_workers_are_dead_and_then_goes_on(rig, mid_batch):
    cluster = rig.cluster
    with mid_batch() as batch:
        cluster.stop("worker")

        assert "No worker" in wait_for(lambda: cluster.batch(batch)["stalled"], "the stall")
        assert cluster.metric("plymill_queue_depth", queue="bulk") > 0
        rig.assert_no_process_is_left()
        cluster.start_again("worker")


@pytest.mark.parametrize("killer", ["engine", "child"])
def test_a_unit_that_keeps_killing_fails_its_own_game_and_can_be_retried(rig, fresh_games, killer):
    cluster, games = rig.cluster, POISONED_GAME + fresh_games
    depth = {"engine": 5, "child": 6}[killer]
    rig.engine.script(**{"dies_on" if killer == "engine" else "kills_owner_on": POISON})
    calm = rig.calm(games, "--depth", depth)

    batch = cluster.submit(games, depth=depth)
    failed, *others = cluster.records(batch)

    assert others == calm[1:]
    assert (failed["status"], failed["error"]["code"]) == ("failed", "engine_failed")
    assert "3 times" in failed["error"]["message"]
    assert {"engine": "signal 9", "child": "worker process"}[killer] in failed["error"]["message"]

    rig.engine.script()
    retried = cluster.http.post(f"/v1/batches/{batch}/retry").json()

    assert retried["games"]["failed"] == 0
    assert cluster.records(batch) == calm
    rig.assert_no_process_is_left()


def test_a_worker_whose_engine_no_longer_starts_leaves_and_fails_no_game(rig, mid_batch):
    cluster = rig.cluster
    with mid_batch():
        rig.engine.path.chmod(0o644)
        for engine in cluster.engines():
            engine.kill()

        status = cluster.running["worker"].wait(60)
        rig.engine.path.chmod(0o755)
        cluster.start_again("worker")

    assert status == 2
    assert "no longer starts" in cluster.log("worker")
