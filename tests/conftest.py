import shutil
import signal
from contextlib import ExitStack, closing

import pytest
from hypothesis import settings

from ops.harness.cluster import Cluster
from ops.harness.postgres import Postgres
from ops.harness.scripted_engine import ScriptedEngine
from plymill.cluster.ledger.cluster import adopt_engine
from plymill.cluster.ledger.database import Database
from plymill_migrations.schema import upgrade
from tests.ledger.by_hand import Ledger

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Run as a background job, pytest would hand its deafness to Ctrl-C on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres()) as server:
        yield server


def migrated(url):
    with closing(Database(url)) as database:
        upgrade(database)
    return url


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    file = tmp_path_factory.mktemp("template") / "ledger.sqlite"
    migrated(f"sqlite:///{file}")
    return file


@pytest.fixture(scope="session")
def postgres_template(postgres):
    return migrated(postgres.new_database())


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """Empty, unless the test asks for `database`. A copy is far quicker than the migrations."""
    has_schema, fixture = "database" in request.fixturenames, request.getfixturevalue
    if request.param == "postgresql":
        like = [fixture("postgres_template")] if has_schema else []
        server = fixture("postgres")
        url = server.new_database(*like)
        yield url
        server.drop_database(url)
        return
    if has_schema:
        shutil.copy(fixture("sqlite_template"), tmp_path / "ledger.sqlite")
    yield f"sqlite:///{tmp_path / 'ledger.sqlite'}"


@pytest.fixture
def scripted(tmp_path):
    return ScriptedEngine(tmp_path / "scripted")


@pytest.fixture
def new_cluster(tmp_path):
    """Makes a cluster with no role started, and shows its logs if the test fails."""
    with ExitStack() as stack:
        yield lambda *args, **settings: stack.enter_context(
            closing(Cluster(tmp_path / "cluster", *args, **settings))
        )
    for log in sorted(tmp_path.glob("cluster/*.log")):
        print(f"--- {log.name}\n{log.read_text()[-4000:]}")


@pytest.fixture
def database(database_url):
    with closing(Database(database_url)) as database:
        yield database


@pytest.fixture
def ledger(database):
    adopt_engine(database, Ledger.engine)
    return Ledger(database)


@pytest.fixture(scope="module")
def real_cluster(tmp_path_factory):
    """A cluster on Stockfish."""
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        cluster.start_all(1)
        yield cluster


@pytest.fixture
def own_data(tmp_path, monkeypatch):
    """For tests that call plymill in this process."""
    monkeypatch.setenv("PLYMILL_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("PLYMILL_CPUS", "none")
