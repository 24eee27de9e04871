"""What the ledger calls an outage, and what it says of its own health."""

import io
from contextlib import closing

import psutil
import pytest
from sqlalchemy import bindparam, event, exc, func, select, text

from plymill.cluster.ledger import cluster, schema, uploads
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.postgres import TimedConnection
from plymill.model.errors import StorageFullError, UnavailableError


def test_a_statement_that_is_wrong_is_no_outage(database):
    too_many = schema.games.c.id.in_(bindparam("keys", list(range(66_000)), expanding=True))
    wrong = text("SELECT missing FROM games") if database.file else select(1).where(too_many)

    with pytest.raises(exc.OperationalError), database.reading() as connection:
        connection.execute(wrong)


def test_a_silent_connection_is_given_up_and_the_next_one_works(postgres, monkeypatch):
    with closing(Database(postgres.new_database())) as database:
        with database.reading() as connection:
            backend = psutil.Process(connection.scalar(select(func.pg_backend_pid())))
        monkeypatch.setattr(TimedConnection, "deadline_seconds", 1)

        def freeze_in_a_transaction():
            with database.reading() as connection:
                backend.suspend()
                connection.scalar(select(1))

        with pytest.raises(UnavailableError, match="no answer"):
            freeze_in_a_transaction()
        with database.reading() as connection:
            assert connection.scalar(select(func.pg_backend_pid())) != backend.pid
        backend.resume()


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_full_disk_fails_the_probe_until_there_is_room(ledger):
    database, most_pages = ledger.database, [1]

    @event.listens_for(database._engine, "checkout")
    def limit_size(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {most_pages[0]}")

    # Small writes still fit into the pages that this one frees.
    most_pages[0] = 1 << 20
    cluster.probe(database)
    most_pages[0] = 1
    with pytest.raises(StorageFullError):
        uploads.store(database, "big", [("big.pgn", lambda: io.BytesIO(bytes(1 << 20)))])

    with pytest.raises(StorageFullError):
        cluster.probe(database)
    most_pages[0] = 1 << 20
    assert cluster.probe(database).engine == ledger.engine


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_batch_says_that_its_aggregator_found_the_disk_full(ledger):
    batch_id = ledger.submit()

    ledger.renew(is_disk_full=True)

    assert ledger.batch(batch_id).stalled == "The database's disk is full."
