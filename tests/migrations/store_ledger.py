"""Keeps a small ledger of this release, with the API's answers, for later releases to read.

Run it once for each release with a new revision: `python -m tests.migrations.store_ledger`.
"""

import io
import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import chess

from ops.harness.cluster import Cluster
from plymill.cluster.ledger import intake, keys, openings, schema, usage
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.events import outdated
from plymill.engine.locate import find_engine
from plymill.events.screening.baseline import shipped_baseline
from plymill.planning.unit import MAX_TRIES
from plymill.settings import Settings
from tests.ledger.by_hand import Ledger, finish_games, update_events
from tests.support import OPERA

STORED = Path(__file__).with_name("stored")
DEPTH = {"depth": 5}

ANNOTATED = """[White "Légal"] [Black "Saint Brie"] [WhiteElo "2200"] [BlackElo "1600"]
[WhiteMember "legal"] [Round "1"] [Result "1-0"]

1. e4 {[%clk 0:05:00] Best by test.} e5 2. Nf3 d6 (2... Nc6 3. Bb5) 3. Bc4 Bg4 $6 4. Nc3 g6
5. Nxe5 Bxd1 6. Bxf7+ Ke7 7. Nd5# 1-0
"""
LONGER = f"""[White "Morphy"] [Black "Légal"] [WhiteElo "2600"] [BlackElo "2200"]
[Round "2"] [Result "1-0"]

{OPERA} 1-0
"""
CHESS960 = """[Variant "Chess960"] [FEN "nrkbbqrn/pppppppp/8/8/8/8/PPPPPPPP/NRKBBQRN w GBgb - 0 1"]

1. e4 e5 *
"""
ILLEGAL = '[White "Careless"]\n\n1. e4 e4 *\n'
FORFEIT = '[White "Saint Brie"] [Black "Morphy"] [Round "3"] [Result "0-1"]\n\n0-1\n'


def fill(cluster, database, owner):
    """Put something of every kind in the ledger. Return the paths that show it."""

    def send(method, path, content=None, **request):
        answer = cluster.http.request(method, path, content=content, **request).raise_for_status()
        return answer.headers.get("Location", path)

    def batch(*games, **options):
        return send("POST", "/v1/batches", "\n".join(games), params=DEPTH | options)

    send("POST", "/v1/webhooks", params={"url": "http://127.0.0.1:9/"})
    usage.allow(database, owner, {"share": 2})
    opening_set = send(
        "PUT", "/v1/openings/first", json=DEPTH | {"positions": [chess.Board().epd()]}
    )
    finish_games(database)
    openings.finish_build(database)
    # No aggregator would be allowed to deliver this webhook.
    done = batch(ANNOTATED, CHESS960, ILLEGAL, FORFEIT, name="Done", webhook="http://127.0.0.1:9/")
    from_set = batch("1. d4 d5 *", openings="first", model="lichess", lines=2)
    live = send("POST", "/v1/games", "1. f3 e5 2. g4 Qh4# 0-1", params=DEPTH)
    position = send("POST", "/v1/positions", json=DEPTH | {"moves": ["e4"]})
    event = send("POST", "/v1/events", f"{ANNOTATED}\n{LONGER}", params=DEPTH | {"name": "Paris"})
    send("PUT", f"{event}/overrides", "player,k\nMorphy,40\n")
    send("PUT", f"{event}/baseline", shipped_baseline().as_text())
    send("POST", f"{event}/games", FORFEIT)
    finish_games(database)
    update_events(database)
    # The screening makes a search of its own.
    send("GET", f"{event}/screening")
    update_events(database)
    finish_games(database)
    update_events(database)

    cancelled = batch("1. c4 *")
    send("POST", f"{cancelled}/cancel")
    failed = batch("1. b3 *")
    ledger = Ledger(database, find_engine(Settings()).identity)
    ledger.plan()
    for _ in range(MAX_TRIES):
        ledger.fail(*ledger.take())
    running = batch("1. g3 g6 *")
    ledger.plan()
    with database.writing() as connection:
        connection.execute(schema.aggregators.update().values(lease_until=0))
    unread = f"/v1/batches/{_half_read_upload(database, owner)}"
    send("POST", "/v1/links", params={"member": "legal"})
    # It is pending until that upload is read.
    send("DELETE", "/v1/members/nobody")

    batches = (done, from_set, cancelled, failed, running)
    return [
        *batches,
        *(f"{each}/results?format=json" for each in batches),
        f"{done}/results?format=pgn",
        unread,
        "/v1/games?member=legal",
        "/v1/webhooks",
        "/v1/feed",
        live,
        position,
        opening_set,
        *(f"{event}/{part}" for part in ("report", "screening", "changes", "overrides")),
        event,
    ]


def _half_read_upload(database, owner):
    ledger, upload = Ledger(database), partial(io.BytesIO, b"1. a3 *\n\n1. h3 *\n")
    first = replace(ledger.chunk("1. a3 *"), is_last=False)
    return intake.submit(
        database, ledger.submission(owner), ledger.roomy, first, [("two.pgn", upload)]
    )


def answers(cluster, paths):
    found = {path: cluster.http.get(path).raise_for_status() for path in paths}
    return {
        path: answer.json() if "json" in answer.headers["Content-Type"] else answer.text
        for path, answer in found.items()
    }


def store(folder):
    with (
        closing(Cluster(folder, webhook_networks="127.0.0.0/8")) as cluster,
        closing(Database(cluster.database_url)) as database,
    ):
        owner, key = keys.create(database, "A key for tests")
        keys.log_in(database, key)
        cluster.http.headers["Authorization"] = f"Bearer {key}"
        cluster.start("redis")
        cluster.start("api")
        cluster.wait_for_api()
        expected = {"key": key, "answers": answers(cluster, fill(cluster, database, owner))}
        # So that this table has a row too.
        with database.writing() as connection:
            outdated.add(connection)
    with closing(sqlite3.connect(folder / "ledger.sqlite")) as ledger:
        [revision] = ledger.execute("SELECT * FROM alembic_version").fetchone()
        target = STORED / f"{revision}.sql"
        if target.exists():
            sys.exit(f"{target} is what a release wrote, and stays as it is.")
        target.write_text("\n".join([*ledger.iterdump(), ""]))
    target.with_suffix(".json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        store(Path(scratch))
