import stat
from contextlib import closing

import pytest

from plymill.cluster.ledger.database import Database
from plymill.local.cache import LocalCache
from plymill_migrations.schema import upgrade


def modes(folder):
    return {path.name: stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("before", "after"), [(None, 0o600), (0o644, 0o600), (0o664, 0o660), (0o640, 0o640)]
)
def test_other_users_cannot_read_the_ledger_or_the_cache_in_an_open_folder(tmp_path, before, after):
    tmp_path.chmod(0o755)
    ledger, cache = tmp_path / "ledger", tmp_path / "cache"
    for path in (ledger, cache) if before else ():
        path.touch()
        path.chmod(before)

    with closing(Database(f"sqlite:///{ledger}")) as database, closing(LocalCache(cache)):
        upgrade(database)

        assert modes(tmp_path) == {
            f"{name}{suffix}": after
            for name in ("ledger", "cache")
            for suffix in ("", "-wal", "-shm")
        }
