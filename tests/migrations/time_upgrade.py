"""Times each revision on a big ledger of an earlier release: `make time-upgrade`.

A million games take 9 GB in the temporary folder, and on SQLite up to three times that.
"""

import os
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import MetaData, String, cast, func, insert, literal, select

from ops.harness.postgres import Postgres
from ops.script import run, show
from plymill.cluster.ledger.database import Database
from plymill_migrations.schema import alembic_config
from tests.migrations.test_stored_ledgers import restore

BATCH_GAMES = 1_000
OWNERS = 10
# The sizes under `standard`, and the default cache's two units for each of a million games.
GAME_BYTES, RECORD_BYTES, UNIT_BYTES = 900, 5_200, 600
UNITS_PER_GAME = 2


def fill(database, count):
    """Add copies of the ledger's first finished game, in SQL for speed."""
    with database.reading() as connection:
        (tables := MetaData()).reflect(connection)
    batches, games, summaries, units = map(
        tables.tables.get, ("batches", "games", "summaries", "unit_cache")
    )
    numbers = select(literal(0).label("n")).cte(recursive=True, nesting=True)
    n = numbers.union_all(select(numbers.c.n + 1).where(numbers.c.n < BATCH_GAMES - 1)).c.n

    def copy(connection, table, like, *conditions, **changed):
        row = connection.execute(select(table).filter_by(**like).limit(1)).mappings().one()
        values = {name: literal(row[name], table.c[name].type) for name in row} | changed
        values = {name: value for name, value in values.items() if value is not None}
        rows = select(*values.values()).where(*conditions)
        connection.execute(insert(table).from_select(list(values), rows))

    for number in range(count // BATCH_GAMES):
        batch, owner = literal(f"{number:020x}"), literal(f"owner{number % OWNERS}")
        with database.writing() as connection:
            copy(connection, batches, {"name": "Done"}, serial=None, id=batch, owner=owner)
            game, record, unit = map(os.urandom, (GAME_BYTES, RECORD_BYTES, UNIT_BYTES))
            packed = {"game": literal(game), "record": literal(record)}
            place = {"id": None, "batch_id": batch, "number": n, "finish_order": n + 1}
            copy(connection, games, {"state": "done"}, **place, **packed)
            in_batch = games.c.batch_id == batch
            copy(connection, summaries, {}, in_batch, game_id=games.c.id, batch_id=batch)
            for each in range(UNITS_PER_GAME):
                key = literal(f"{number:059x}{each}") + cast(n, String)
                copy(connection, units, {}, id=None, key=key, findings=literal(unit))
    with database.migrating() as connection:
        connection.exec_driver_sql("ANALYZE")
        return connection.scalar(select(func.count()).select_from(games))


def timings(database, since):
    scripts = ScriptDirectory.from_config(alembic_config())
    started = time.monotonic()
    with database.migrating() as connection:
        for script in reversed(list(scripts.iterate_revisions("head", since))):
            before = time.monotonic()
            command.upgrade(alembic_config(connection), script.revision)
            yield script.revision, f"{time.monotonic() - before:.1f}"
    yield "All, with the commit", f"{time.monotonic() - started:.1f}"


def main(games: int = 1_000_000, since: str = "0001", sqlite: bool = False):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = f"sqlite:///{folder / 'ledger.sqlite'}"
        if not sqlite:
            url = stack.enter_context(closing(Postgres())).new_database()
        restore(since, url, folder)
        database = stack.enter_context(closing(Database(url)))
        stored = fill(database, games)
        show(f"{stored:,} games", ("Revision", "Seconds"), timings(database, since))


if __name__ == "__main__":
    run(main)
