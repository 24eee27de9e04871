"""Each fault strikes in the middle of a batch, and must leave the records of a calm run."""

import zlib
from contextlib import closing, contextmanager
from dataclasses import dataclass

import pytest

from ops.harness.cluster import Cluster
from ops.harness.games import calm_records, random_games
from ops.harness.scripted_engine import ScriptedEngine
from ops.harness.waiting import wait_for

GAMES = 8
SECONDS_PER_SEARCH = 0.03


@dataclass
class Rig:
    cluster: Cluster
    engine: ScriptedEngine

    def calm(self, games, *arguments):
        folder = self.cluster.folder / "calm"
        return calm_records(games, folder, *arguments, engine=ScriptedEngine(folder).path)

    def assert_no_process_is_left(self):
        wait_for(lambda: not self.cluster.orphans(), "the last orphan to end", 20)


@pytest.fixture(scope="module")
def rig(tmp_path_factory, postgres):
    folder = tmp_path_factory.mktemp("faults")
    engine = ScriptedEngine(folder / "engine")
    with closing(Cluster(folder, postgres.new_database(), engine=engine.path)) as cluster:
        cluster.start("redis")
        cluster.start("api")
        cluster.start("aggregator")
        cluster.start("worker", "--jobs", 2)
        cluster.wait_for_api()
        cluster.wait_for_slots(2)
        yield Rig(cluster, engine)


@pytest.fixture
def fresh_games(request):
    """Games that no other test has put in the cache."""
    return random_games(GAMES, seed=zlib.crc32(request.node.name.encode()))


@pytest.fixture
def mid_batch(rig, fresh_games):
    @contextmanager
    def running():
        rig.engine.script(seconds=SECONDS_PER_SEARCH)
        batch = rig.cluster.submit(fresh_games)
        rig.cluster.wait_for_games(batch, 1)
        assert rig.cluster.batch(batch)["games"]["pending"] >= 2
        yield batch
        rig.engine.script()
        assert rig.cluster.records(batch) == rig.calm(fresh_games)
        rig.assert_no_process_is_left()

    yield running
    for role in rig.cluster.running:
        print(f"--- {role}\n{rig.cluster.log(role)[-3000:]}")
