from contextlib import closing

import pytest

from ops.harness.cluster import Cluster


@pytest.fixture(scope="package")
def real_cluster(tmp_path_factory):
    """A cluster on Stockfish, started once for all who need it here."""
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        cluster.start_all(1)
        yield cluster


@pytest.fixture(autouse=True)
def _own_data(tmp_path, monkeypatch):
    monkeypatch.setenv("PLYMILL_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("PLYMILL_CPUS", "none")
