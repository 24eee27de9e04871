"""How long each page takes with a finished batch of 50,000 games, and an event of 5,000.

The file's games are analysed once, shallowly, and their records are copied under other names.

    python -m ops.benchmark.pages examples/famous-games.pgn [--database-url URL]
"""

import random
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import get_args

import psutil
import typer
from sqlalchemy import select, update

from ops.harness.cluster import Cluster
from ops.harness.games import calm_records
from ops.harness.waiting import wait_for
from plymill.cluster.ledger import intake, listing, states
from plymill.cluster.ledger.database import Database
from plymill.cluster.ledger.events import edits, rows, stored
from plymill.cluster.ledger.events.content import Searching, Setup
from plymill.cluster.ledger.keys import KEYLESS
from plymill.cluster.ledger.schema import games as games_table
from plymill.cluster.ledger.schema import pack
from plymill.cluster.ledger.shares import Quota
from plymill.cluster.ledger.states import NewGame, Outcome
from plymill.cluster.ledger.summaries import summary_as_read, summary_as_scored
from plymill.events.rules import Rules
from plymill.events.uploads import Upload
from plymill.events.versions import Version
from plymill.model.batch import Queue
from plymill.model.choices import DEFAULT_MODEL, ModelName
from plymill.model.game import Game
from plymill.model.record import Record
from plymill.model.replay import game_of_record
from plymill.model.tags import FINAL_RESULTS
from plymill_api.pages.event import TABS

TARGET_MS = 300
DEPTH = 6
ROUNDS = 11
ENDED_AT_A_TIME = 1000
HOLDER = "benchmark"
ROOMY = Quota(pending_games=1 << 30, unread_uploads=1)

dice = random.Random(0)


def _tags(white: int, black: int) -> dict[str, str]:
    tags = {"Event": "Benchmark", "Result": dice.choice(FINAL_RESULTS)}
    for side, number in (("White", white), ("Black", black)):
        tags |= {side: f"Player {number}", f"{side}Elo": str(1500 + number % 1200)}
        tags[f"{side}FideId"] = str(100_000 + number)
    return tags


def _fill_batch(database: Database, games: Sequence[Game], count: int) -> str:
    stored = [(game, NewGame.of(game)) for game in games]
    new = [
        replace(packed, summary=summary_as_read(replace(game, tags=_tags(*players))))
        for game, packed in islice(cycle(stored), count)
        for players in [dice.sample(range(count // 10 + 2), 2)]
    ]
    order = intake.Submission(KEYLESS, Queue.BULK, f"depth-{DEPTH}", DEFAULT_MODEL, "Benchmark")
    return intake.submit(database, order, ROOMY, intake.Chunk(new, is_last=True))


def _event_games(games: Sequence[Game], count: int) -> Iterator[Version]:
    boards, source = max(1, count // ROUNDS), cycle(games)
    for round_ in range(1, ROUNDS + 1):
        players = dice.sample(range(2 * boards), 2 * boards)
        for board in range(boards):
            tags = _tags(*players[2 * board : 2 * board + 2]) | {"Round": f"{round_}.{board + 1}"}
            uploaded = rows.uploaded(replace(next(source), tags=tags))
            # Games with the same moves would be set aside as copies.
            yield replace(uploaded, entry=replace(uploaded.entry, moves_digest=tags["Round"]))


def _finish(database: Database, batch_id: str, records: Sequence[Record]) -> None:
    scored = cycle([(pack(record), summary_as_scored(record)) for record in records])
    columns = games_table.c
    in_batch = columns.batch_id == batch_id
    with database.writing() as connection:
        keys = connection.scalars(select(columns.id).where(in_batch).order_by(columns.number)).all()
        outcomes = [
            Outcome(key, "done", packed, summary=summary)
            for key, (packed, summary) in zip(keys, scored, strict=False)
        ]
        connection.execute(update(games_table).where(in_batch).values(aggregator=HOLDER))
        for first in range(0, len(outcomes), ENDED_AT_A_TIME):
            states.end(connection, HOLDER, outcomes[first : first + ENDED_AT_A_TIME])


def fill(database: Database, records: Sequence[Record], count: int, in_event: int) -> list[str]:
    """Return the ids of a batch of *count* games, and of an event beside it."""
    games = [replace(game_of_record(record), analysis=None) for record in records]
    batch = _fill_batch(database, games, count)
    setup = Setup(Rules(), Searching(f"depth-{DEPTH}", DEFAULT_MODEL))
    event = edits.create(
        database, KEYLESS, ROOMY, setup, Upload([[*_event_games(games, in_event)]])
    )
    for batch_id in (batch, *stored.head(database, KEYLESS, event).event.batches):
        _finish(database, batch_id, records)
    return [batch, event]


def _paths(batch: str, event: str, position: str, longest: int) -> list[str]:
    table = ["", "page=999999", "find=player+12", "result=0-1", "status=done", "status=failed"]
    table += [f"sort={sort}&order=descending&page=900" for sort in get_args(listing.Sort)]
    table += ["find=player&result=1-0&status=done&sort=white&page=300"]
    report = [f"?tab={tab}" for tab in TABS] + ["?tab=games&find=player+12", "?tab=games&round=3"]
    report += ["/players/100001", "/corrections", "/screening"]
    return [
        *("/", "/login", "/events", "/position", f"/positions/{position}"),
        "/elo?rating=1500&opponent=1900&result=win",
        *(f"/batches/{batch}?{query}" for query in table),
        *(f"/games/{batch}-{longest}?model={model}" for model in ModelName),
        *(f"/events/{event}{rest}" for rest in report),
    ]


def _time(cluster: Cluster, path: str) -> tuple[float, float]:
    """Return one request's milliseconds, on the clock and of the API's CPU."""
    api = psutil.Process(cluster.running["api"].pid)
    started, spent = time.perf_counter(), sum(api.cpu_times()[:2])
    cluster.http.get(path).raise_for_status()
    return 1000 * (time.perf_counter() - started), 1000 * (sum(api.cpu_times()[:2]) - spent)


def main(
    pgn: Path,
    games: int = 50_000,
    event_games: int = 5_000,
    repeats: int = 5,
    database_url: str | None = None,
) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Cluster(Path(folder), database_url)) as cluster,
    ):
        analysed = calm_records(pgn.read_text(), Path(folder) / "local", "--depth", DEPTH)
        records = [Record.model_validate(each) for each in analysed if each["status"] == "done"]
        longest = max(range(len(records)), key=lambda index: len(records[index].moves))
        with closing(Database(cluster.database_url)) as database:
            batch, event = fill(database, records, games, event_games)
        cluster.start_all(1)
        asked = {"moves": ["e4"], "depth": DEPTH}
        position = cluster.http.post("/v1/positions?wait=30", json=asked).json()["id"]
        screening = f"/v1/events/{event}/screening"
        wait_for(lambda: cluster.http.get(screening).status_code == 200, "the screening", 3600)
        # So that no page finds what an earlier request left in memory.
        cluster.crash("api")
        cluster.wait_for_api()
        print(" first median    CPU  (ms)")
        slowest = 0.0
        for path in _paths(batch, event, position, longest):
            clock, cpu = zip(*(_time(cluster, path) for _ in range(repeats)), strict=True)
            slowest = max(slowest, *clock)
            print(f"{clock[0]:6.0f} {median(clock):6.0f} {median(cpu):6.0f}  {path}", flush=True)
    print(f"The slowest answer took {slowest:.0f} ms; the target is {TARGET_MS} ms.")
    raise typer.Exit(slowest > TARGET_MS)


if __name__ == "__main__":
    typer.run(main)
