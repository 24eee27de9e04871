from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, update

from ops.harness.ports import spare_port
from ops.harness.waiting import wait_for
from plymill.cluster.ledger.database import Database, lock
from plymill.cluster.ledger.schema import metadata, totals
from plymill.model.errors import SetupError, UnavailableError
from plymill_migrations import schema
from plymill_migrations.schema import require_current, upgrade


def test_the_migrations_make_the_schema_that_the_code_uses(database):
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_an_empty_database_is_refused_until_it_is_upgraded(database_url):
    with closing(Database(database_url)) as database:
        with pytest.raises(SetupError, match="plymill db upgrade"):
            require_current(database)

        assert [upgrade(database), upgrade(database)] == [True, False]
        require_current(database)


def test_a_newer_releases_database_is_left_alone(database):
    with database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(SetupError, match="newer plymill"):
        upgrade(database)


def test_a_newer_releases_minor_revision_is_used_as_it_is(database):
    with database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = version_num || '.1'")

    require_current(database)
    assert upgrade(database) is False


def test_a_migration_lets_others_past_while_it_waits_for_a_backup(postgres, monkeypatch, caplog):
    monkeypatch.setattr(schema, "RETRY_SECONDS", 0.2)
    with closing(Database(postgres.new_database())) as database, ThreadPoolExecutor() as pool:
        with database.migrating() as connection:
            command.upgrade(schema.alembic_config(connection), "0006")

        with database.reading() as backup:
            backup.exec_driver_sql("LOCK summaries IN ACCESS SHARE MODE")
            upgrading = pool.submit(upgrade, database)
            wait_for(lambda: "Trying again" in caplog.text, "the migration to give way", 20)
            with database.writing() as connection:
                connection.exec_driver_sql("DELETE FROM summaries")

        assert upgrading.result() is True


def test_writers_that_lock_a_name_lose_no_update(database):
    def add_one(_):
        with database.writing() as connection:
            lock(connection, "nodes")
            nodes = connection.scalar(select(totals.c.nodes))
            connection.execute(update(totals).values(nodes=nodes + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(60)))

    with database.reading() as connection:
        assert connection.scalar(select(totals.c.nodes)) == 60


@pytest.mark.parametrize("url", ["", "mysql://host/db", "sqlite://", "postgresql://u:secret@h:x/d"])
def test_a_url_that_cannot_work_is_refused_without_being_shown(url):
    with pytest.raises(SetupError, match="must look like") as refusal:
        Database(url)

    assert "secret" not in str(refusal.value)


def test_a_password_with_a_bare_at_sign_is_refused_before_its_tail_can_be_logged():
    with pytest.raises(SetupError, match="Percent-encode"):
        Database("postgresql://ann:top@secret@host/ledger")


def test_a_database_that_is_down_is_an_outage_and_its_password_stays_hidden():
    url = f"postgres://ann:secret@127.0.0.1:{spare_port()}/ledger"
    with closing(Database(url)) as database, pytest.raises(UnavailableError) as outage:
        require_current(database)

    assert "secret" not in f"{database.name} {outage.value}"
