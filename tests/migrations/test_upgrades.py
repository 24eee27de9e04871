"""An upgrade loses nothing: a copy comes first, or the operator's word."""

import re
import resource
import signal
import sqlite3
import stat
import subprocess
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from ops.harness.cluster import environment
from ops.harness.postgres import find_program
from plymill.cluster.ledger import batches, keys
from plymill.cluster.ledger.batches import retry
from plymill.cluster.ledger.database import Database
from plymill.model.batch import Unread, unread_reports
from plymill.model.errors import ConflictError, SetupError
from plymill_migrations.schema import require_current, upgrade
from tests.ledger.by_hand import Ledger
from tests.migrations.test_stored_ledgers import restore
from tests.support import PLYMILL, ROOT, run

ANY_PORTS = ("--port", "0", "--metrics-port", "0", "--no-flower")


@pytest.fixture
def old_ledger(tmp_path):
    restore("0001", f"sqlite:///{tmp_path / 'ledger.sqlite'}", tmp_path)
    return tmp_path / "ledger.sqlite"


def dump(path):
    with closing(sqlite3.connect(path)) as ledger:
        return sorted(ledger.iterdump())


@pytest.mark.parametrize(
    "command", [("db", "upgrade"), ("db", "prepare"), ("up", "-", *ANY_PORTS)], ids=" ".join
)
def test_a_sqlite_ledger_is_copied_whole_before_it_is_migrated(old_ledger, command):
    earlier = old_ledger.with_name("ledger.sqlite.0001.backup")
    earlier.write_text("An earlier copy")
    with closing(sqlite3.connect(old_ledger, isolation_level=None)) as writer:
        # While this connection is open, the change is in the write-ahead log alone.
        writer.execute("UPDATE api_keys SET name = 'Renamed'")
        before = sorted(writer.iterdump())
        done = run(*command, stdin="1. e4 *", data_dir=old_ledger.parent)

    copy = old_ledger.with_name("ledger.sqlite.0001-2.backup")
    assert str(copy) in done.stderr
    assert dump(copy) == before != dump(old_ledger)
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    assert earlier.read_text() == "An earlier copy"


def test_a_new_or_current_ledger_is_not_copied(tmp_path):
    for _ in range(2):
        assert run("db", "upgrade", data_dir=tmp_path).returncode == 0

    assert [path.name for path in tmp_path.iterdir()] == ["ledger.sqlite"]


def test_a_ledger_that_cannot_be_copied_is_not_migrated(old_ledger):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 16, 1 << 16))

    before = dump(old_ledger)

    done = subprocess.run(
        [PLYMILL, "db", "upgrade"],
        env=environment(data_dir=old_ledger.parent) | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=limit_file_size,
        capture_output=True,
        text=True,
    )

    assert (done.returncode, "could not be copied" in done.stderr) == (2, True)
    assert dump(old_ledger) == before
    assert [path.name for path in old_ledger.parent.iterdir()] == ["ledger.sqlite"]


def test_postgresql_gets_its_first_schema_unasked_and_no_migration(postgres, tmp_path):
    assert run("db", "prepare", database_url=postgres.new_database()).returncode == 0
    url = postgres.new_database()
    restore("0001", url, tmp_path)

    for command in (("db", "prepare"), ("up", *ANY_PORTS)):
        refused = run(*command, database_url=url, data_dir=tmp_path)
        assert (refused.returncode, "plymill db upgrade" in refused.stderr) == (2, True)
        assert urlsplit(url).password not in refused.stderr

    with closing(Database(url)) as database:
        with pytest.raises(SetupError):
            require_current(database)
        assert run("db", "upgrade", database_url=url).returncode == 0
        require_current(database)


def test_a_batch_that_was_cancelled_without_its_upload_says_so(database_url, tmp_path):
    restore("0001", database_url, tmp_path)
    with closing(Database(database_url)) as database:
        with database.writing() as connection:
            [of_event] = connection.exec_driver_sql("SELECT batch_ids FROM events").one()
            connection.exec_driver_sql(
                f"UPDATE batches SET is_cancelled = true WHERE id = '{of_event}' OR name = 'Done'"
            )
        upgrade(database)
        [key] = keys.all_keys(database)
        found, _ = batches.page(database, key.id, None, 100)
        lost = [batch for batch in found if batch.unread]

        assert lost == [
            each for each in found if each.status == "cancelled" and each.id != of_event
        ]
        for batch in lost:
            assert batch.unread == Unread(games=None, is_kept=False)
            assert batch.games.cancelled or unread_reports(batch)
            with pytest.raises(ConflictError, match="Send it again"):
                retry(database, key.id, batch.id, Ledger.roomy)


def test_earlier_games_get_their_owner_and_count_as_usage(database_url, tmp_path):
    restore("0001", database_url, tmp_path)
    with closing(Database(database_url)) as database:
        upgrade(database)
        [key] = keys.all_keys(database)
        with database.reading() as connection:

            def value(query):
                return connection.exec_driver_sql(query).scalar_one()

            done = "FROM games JOIN batches ON batches.id = batch_id WHERE state = 'done'"

            assert value("SELECT DISTINCT owner FROM summaries") == key.id
            assert value("SELECT sum(positions) FROM usage") == value(
                f"SELECT sum(games.positions) {done} AND kind = 'games'"
            )


def test_the_manuals_backup_restores_postgresql_with_no_password_on_a_command_line(
    postgres, tmp_path
):
    url = postgres.new_database()
    address = urlsplit(url)
    manual = (ROOT / "docs" / "operations.md").read_text()
    backup, restoring = re.findall(r"(?m)^pg_(?:dump|restore) .*", manual)
    variables = {
        "PATH": find_program("pg_dump").removesuffix("/pg_dump"),
        "PGHOST": address.hostname,
        "PGPORT": str(address.port),
        "PGUSER": address.username,
        "PGDATABASE": address.path[1:],
        "PGPASSWORD": address.password,
    }

    def follow(line):
        traced = subprocess.run(
            ["/bin/sh", "-exc", line], cwd=tmp_path, env=variables, capture_output=True, text=True
        )
        assert traced.returncode == 0, traced.stderr
        assert address.password not in traced.stderr

    with closing(Database(url)) as database:
        upgrade(database)
        kept = Ledger(database).submit()
        follow(backup)
        Ledger(database).submit()
    follow(restoring)

    with closing(Database(url)) as database:
        assert [batch.id for batch in batches.page(database, "ann", None, 10)[0]] == [kept]
