"""How busy a large cluster keeps its slots, what that costs, and how a live game fares in it.

python -m ops.benchmark.scale bulk games.pgn --slots 1000 --aggregators 3 --slowdown 2
python -m ops.benchmark.scale live games.pgn
python -m ops.benchmark.scale stored games.pgn

The first run searches the file's games with the real engine, so give it about sixty.
"""

import gzip
import re
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import httpx
import typer

from ops.benchmark.scale.rig import Reading, rig_for
from ops.benchmark.scale.stored import copy_games, timings
from ops.harness.cluster import Json
from ops.script import show
from plymill.cluster.ledger import keys

IDLE_RUNS = 3
MEMBERS_GAMES = 1_000
# The progress of a warm-up is shown this often, by the slowed clock.
STEP_SECONDS = 5

app = typer.Typer()


@app.command()
def bulk(
    pgn: Path,
    slots: int = 1_000,
    aggregators: int = 3,
    slowdown: float = 2,
    queued: int = 1_000_000,
    senders: int = 50,
    warm_up: int = 30,
    seconds: int = 30,
) -> None:
    """Work through a long queue. All seconds are those of the slowed clock."""
    with rig_for(pgn, slowdown) as rig:
        rig.fill(queued, senders)
        rig.start(slots, aggregators)
        readings = [rig.read()]
        for _ in range((warm_up + seconds) // STEP_SECONDS):
            time.sleep(STEP_SECONDS * slowdown)
            readings.append(rig.read())
            print(_pace(readings[-2], readings[-1], slots), flush=True)
        first, last = readings[warm_up // STEP_SECONDS], readings[-1]
        _show_cpu(first, last)
        print(
            f"{slots:,} slots, {aggregators} aggregators, {queued:,} games queued: "
            f"{_pace(first, last, slots)}; {last.dropped:.0f} of {last.done:,} plans thrown away; "
            f"{rig.total('plymill_held_games'):,.0f} games held; "
            f"at most {rig.most_memory() / 1e6:.0f} MB in an aggregator"
        )


def _pace(first: Reading, last: Reading, slots: int) -> str:
    seconds = last.seconds - first.seconds
    busy = (last.busy_seconds - first.busy_seconds) / seconds / slots
    return f"slots {busy:.1%} busy, {(last.done - first.done) / seconds:,.1f} games a second"


def _show_cpu(first: Reading, last: Reading) -> None:
    by_kind: dict[str, list[float]] = {}
    for role, spent in last.cpu.items():
        by_kind.setdefault(role.rstrip("0123456789"), []).append(spent - first.cpu[role])
    games, seconds = last.done - first.done, last.seconds - first.seconds
    rows = [
        (kind, f"{1000 * sum(spent) / games:.2f}", f"{max(spent) / seconds:.2f}")
        for kind, spent in by_kind.items()
    ]
    show("CPU", ("Role", "ms a game", "Cores, of the busiest"), rows)


@app.command()
def live(pgn: Path, slots: int = 100, aggregators: int = 1, games: int = 200_000) -> None:
    """Time one game on an idle cluster, and while another sender's upload is read and cancelled."""
    game, *others = _games_in(pgn)
    upload = gzip.compress(b"".join(map(_with_new_id, islice(cycle(others), games))), 1)
    with rig_for(pgn) as rig, ThreadPoolExecutor() as threads:
        cluster = rig.cluster
        cluster.start("api")
        rig.start(slots, aggregators)
        cluster.wait_for_api()
        player = cluster.new_key("player")
        cluster.http.headers.update(cluster.new_key("bulk"))

        time_game = partial(_time_game, cluster.http, game, player)

        def time_while(is_so: Callable[[Json], object]) -> list[float]:
            times = [time_game()]
            while is_so(cluster.batch(batch)):
                times.append(time_game())
            return times

        # The first finds no opening in the cache.
        times = {"idle": [time_game() for _ in range(1 + IDLE_RUNS)][1:]}
        batch = cluster.submit(upload)
        times["read"] = time_while(lambda found: found["status"] == "reading")
        cancelling = threads.submit(cluster.http.post, f"/v1/batches/{batch}/cancel", timeout=None)
        times["cancelled"] = time_while(lambda found: not found["finished_at"])
        cancelling.result().raise_for_status()
    rows = [
        (name, len(each), f"{median(each):.2f}", f"{max(each):.2f}") for name, each in times.items()
    ]
    show(f"A live game beside {games:,}", ("While", "Runs", "Median s", "Most s"), rows)


@app.command()
def stored(pgn: Path, games: int = 1_000_000) -> None:
    """Time a service's requests to a big ledger, and a live game beside an erasure."""
    originals = _games_in(pgn)
    with rig_for(pgn) as rig, ThreadPoolExecutor() as threads:
        cluster, http = rig.cluster, rig.cluster.http
        owner, key = keys.create(rig.database, "service")
        http.headers["Authorization"] = f"Bearer {key}"
        cluster.start("api")
        rig.start(slots=500, aggregators=1)
        # The first 1,000 are real, and all one member's.
        own = (_with_new_id(each, "keen") for each in islice(cycle(originals), MEMBERS_GAMES))
        cluster.records(cluster.submit(b"".join(own)), seconds=600)
        copy_games(rig.database, owner, MEMBERS_GAMES, games)
        one = http.get("/v1/games?member=keen").json()["games"][0]
        since = f"{datetime.now(UTC) - timedelta(days=3):%Y-%m-%dT%H:%M:%S}"
        lists = ["", f"cursor={games // 2}", "member=m1777", "member=keen", "member=nobody"]
        lists += [f"game_id={one['game_id']}", f"batch={one['batch_id']}", f"since={since}"]
        lists += ["status=done", "status=failed", "status=pending", f"since={since}&cursor=99999"]
        paths = [f"/v1/games/{one['id']}", *(f"/v1/games?{query}" for query in lists)]
        paths += ["/v1/batches", "/v1/usage", "/v1/feed", "/v1/members/keen/profile"]
        show(f"{games:,} stored games", ("Path", "First ms", "Median ms"), timings(http, paths))

        time_game = partial(_time_game, http, originals[0], {})

        def erase() -> float:
            started = time.monotonic()
            while http.delete("/v1/members/keen").raise_for_status().json()["status"] != "done":
                pass
            return time.monotonic() - started

        idle, erasing = time_game(), threads.submit(erase)
        print(
            f"A live game took {idle:.2f} s, and {time_game():.2f} s beside the erasure of "
            f"{MEMBERS_GAMES:,} games, which took {erasing.result():.1f} s."
        )


def _time_game(http: httpx.Client, game: bytes, headers: dict[str, str]) -> float:
    started = time.monotonic()
    answer = http.post("/v1/games?wait=50", content=_with_new_id(game), headers=headers)
    assert answer.json()["status"] == "done"
    return time.monotonic() - started


def _games_in(pgn: Path) -> list[bytes]:
    text = re.sub(rb"(?m)^\[GameId .*\n", b"", pgn.read_bytes())
    return re.split(rb"(?m)^(?=\[Event )", text)[1:]


def _with_new_id(game: bytes, member: str = "") -> bytes:
    return f'[GameId "{uuid.uuid4()}"]\n[WhiteMember "{member}"]\n'.encode() + game


if __name__ == "__main__":
    app()
