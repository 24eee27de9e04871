from contextlib import closing

import pytest

from ops.harness.cluster import Cluster
from ops.harness.scripted_engine import ScriptedEngine


@pytest.fixture(scope="module")
def served(tmp_path_factory, postgres):
    """A whole cluster with small limits, and a key that its client sends."""
    folder = tmp_path_factory.mktemp("served")
    limits = {"max_upload_bytes": 100_000, "max_pending_games": 20, "presets": "quick,standard"}
    limits["max_upload_games"] = 400
    engine = ScriptedEngine(folder / "engine")
    with closing(Cluster(folder, postgres.new_database(), engine=engine.path, **limits)) as cluster:
        cluster.start_all(1)
        cluster.scripted = engine
        cluster.http.headers.update(cluster.new_key())
        yield cluster


@pytest.fixture
def new_key(served):
    return served.new_key
