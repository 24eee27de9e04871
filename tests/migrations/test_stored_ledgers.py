"""What each release wrote opens whole in this one, on both databases."""

import io
import json
import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import MetaData, delete, func, insert, select

from ops.harness.waiting import wait_for
from plymill.cluster.ledger import keys
from plymill.cluster.ledger.cluster import move_pin, move_unfinished
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.events import stored as stored_events
from plymill.engine.locate import find_engine
from plymill.reading.limits import Limits
from plymill.reading.read import read_games
from plymill.scoring.score import MODELS
from plymill.settings import Settings
from plymill_migrations.schema import alembic_config
from tests.ledger.by_hand import update_events
from tests.migrations.store_ledger import STORED, answers
from tests.surface.promises import broken_promises

REVISIONS = sorted(path.stem for path in STORED.glob("*.sql"))
#: The fields that a later release gives otherwise. They are made from what is stored.
CORRECTED = {
    "0001": {
        *("model_version", "opening", "labels", "estimated_rating", "win"),
        *("comment", "assumptions", "accuracy", "white_accuracy", "black_accuracy", "phases"),
    }
}


def but_for_corrections(answer, revision):
    if isinstance(answer, list):
        return [but_for_corrections(each, revision) for each in answer]
    if not isinstance(answer, dict):
        return answer
    kept = (key for key in answer if key not in CORRECTED.get(revision, ()))
    return {key: but_for_corrections(answer[key], revision) for key in kept}


def but_for_sentences(pgn):
    """Return what is read from a PGN. plymill's own verdicts are worded anew by each release."""
    games = read_games(io.BytesIO(pgn.encode()), Limits())
    return [
        (game.tags, game.moves, game.analysis, game.annotations and game.annotations.notes)
        for game in games
    ]


def restore(revision, url, folder):
    """Give the database at *url* the schema of *revision*, and the rows stored with it."""
    path = folder / ("ledger.sqlite" if url.startswith("sqlite") else "source.sqlite")
    with closing(sqlite3.connect(path)) as ledger:
        ledger.executescript((STORED / f"{revision}.sql").read_text())
    with closing(Database(f"sqlite:///{path}")) as source, source.reading() as connection:
        (tables := MetaData()).reflect(connection)
        rows = {t: connection.execute(select(t)).mappings().all() for t in tables.sorted_tables}
    assert [table.name for table in rows if not rows[table]] == []
    if not url.startswith("sqlite"):
        _copy_to_postgresql(revision, rows, url)


def _copy_to_postgresql(revision, rows, url):
    with closing(Database(url)) as target, target.writing() as connection:
        command.upgrade(alembic_config(connection), revision)
        for table in rows:
            connection.execute(delete(table))
            connection.execute(insert(table), rows[table])
            for key in table.primary_key:
                sequence = connection.scalar(func.pg_get_serial_sequence(table.name, key.name))
                if sequence:
                    connection.scalar(select(func.setval(sequence, func.max(key))))


def test_the_newest_revision_has_its_stored_ledger():
    assert ScriptDirectory.from_config(alembic_config()).get_current_head() in REVISIONS


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_stored_ledger_reads_as_it_did_and_its_work_goes_on(
    revision, database_url, new_cluster, tmp_path
):
    stored = json.loads((STORED / f"{revision}.json").read_text())
    then = stored["answers"]
    restore(revision, database_url, tmp_path)
    cluster = new_cluster(database_url)
    cluster.http.headers["Authorization"] = f"Bearer {stored['key']}"
    cluster.start("redis")
    cluster.start("api")
    cluster.wait_for_api()

    [event] = (path.removesuffix("/report") for path in then if path.endswith("/report"))
    with closing(Database(database_url)) as database:
        update_events(database)
    # It may need a search, so it is asked for once there is a worker.
    screened = then.pop(f"{event}/screening")
    now = answers(cluster, then)
    [pgn] = (path for path in then if path.endswith("format=pgn"))
    assert but_for_sentences(now[pgn]) == but_for_sentences(then.pop(pgn))
    assert list(broken_promises(but_for_corrections(then, revision), now, in_order=True)) == []
    records = [each for path in now if path.endswith("format=json") for each in now[path]]
    scored = [each for each in records if each["model"]]
    assert {each["model_version"] - MODELS[each["model"]].version for each in scored} == {0}
    assert "Philidor Defense" in {each["opening"]["name"] for each in records if each["opening"]}

    # An edit makes the report afresh, from all that is kept of the event.
    report = f"{event}/report"
    cluster.http.patch(event, params={"name": "New"}).raise_for_status()
    with closing(Database(database_url)) as database:
        update_events(database)
    remade = cluster.http.get(report).json()
    assert remade["name"] == "New"
    assert remade["players"] == now[report]["players"]

    batches = cluster.http.get("/v1/batches").json()["batches"]
    unfinished = [each for each in batches if not each["finished_at"]]
    assert sorted(each["status"] for each in unfinished) == ["reading", "running"]
    with closing(Database(database_url)) as database:
        engine = find_engine(Settings()).identity
        move_pin(database, engine)
        move_unfinished(database, engine)
    cluster.start("aggregator")
    cluster.start("worker1", "--jobs", 1)
    for batch in unfinished:
        assert {record["status"] for record in cluster.records(batch["id"])} == {"done"}

    wait_for(lambda: cluster.http.get(f"{event}/screening").status_code == 200, "the screening")
    screening = cluster.http.get(f"{event}/screening").json()
    assert screening["checksum"] == screened["checksum"]
    assert screening["games"].keys() == screened["games"].keys()


def test_an_aggregator_updates_an_older_releases_event_with_no_request(new_cluster, tmp_path):
    url = f"sqlite:///{tmp_path / 'ledger.sqlite'}"
    restore("0001", url, tmp_path)
    cluster = new_cluster(url)
    with closing(Database(url)) as database:
        [key] = keys.all_keys(database)
        [event], _ = stored_events.page(database, key.id, None, 10)
        assert event.status == "updating"

        cluster.start("redis")
        cluster.start("aggregator")

        wait_for(lambda: stored_events.head(database, key.id, event.id).is_final, "the event")
