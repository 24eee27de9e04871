"""A ledger with a million games that are done, and how long a service waits for it."""

import time
from collections.abc import Iterator
from statistics import median

import httpx
from sqlalchemy import text

from plymill.cluster.ledger.database import Database

BATCH_GAMES = 1_000
MEMBERS = 20_000
REPEATS = 9

# SQL copies the games far faster than the ledger's own code could finish them.
_COPY_BATCH = """
WITH batch AS (
    INSERT INTO batches (id, owner, queue, preset, model, created_at, finished_at, is_read,
        is_cancelled, is_deleted, kind, total, done, finishes)
    VALUES (:id, :owner, 'bulk', 'standard', 'review', :sent, :sent, true, false, false, 'games',
        :size, :size, :size)
), copies AS (
    INSERT INTO games (batch_id, number, state, positions, finish_order, game, record)
    SELECT :id, n, state, positions, n + 1, game, record
    FROM generate_series(0, :size - 1) n JOIN games ON games.id = 1 + n % :originals
    RETURNING id, number
), facts AS (
    INSERT INTO game_facts
    SELECT id, white, black FROM copies JOIN game_facts ON game_id = 1 + number % :originals
)
INSERT INTO summaries (game_id, batch_id, owner, own_id, identity, white_member, black_member,
    white, black, white_key, black_key, result, plies, opening, blunders, scoring)
SELECT id, :id, :owner, id, left(md5(id::text), 24), 'm' || id % :members, 'n' || id % 19997,
    white, black, white_key, black_key, result, plies, opening, blunders, scoring
FROM copies JOIN summaries ON game_id = 1 + number % :originals
"""


def copy_games(database: Database, owner: str, originals: int, games: int) -> None:
    """Add copies of the ledger's first games, sent over the last days by *owner* and another."""
    batches = games // BATCH_GAMES
    for number in range(batches):
        values = {"id": f"{number:020x}", "size": BATCH_GAMES, "originals": originals}
        values |= {"sent": time.time() - 600 * (batches - number), "members": MEMBERS}
        with database.writing() as connection:
            connection.execute(text(_COPY_BATCH), values | {"owner": owner if number % 10 else "x"})
    with database.migrating() as connection:
        connection.exec_driver_sql("ANALYZE")


def timings(http: httpx.Client, paths: list[str]) -> Iterator[tuple[str, str, str]]:
    """Yield each path with its first and its median milliseconds."""
    for path in paths:
        times = []
        for _ in range(REPEATS):
            started = time.perf_counter()
            http.get(path).raise_for_status()
            times.append(1000 * (time.perf_counter() - started))
        yield path[:60], f"{times[0]:.0f}", f"{median(times):.0f}"
