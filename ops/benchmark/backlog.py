"""What a long queue costs, with the real engine: 50,000 games queued against 500.

The file's games are repeated to make up the number, so it should hold more than a run gets through.

    python -m ops.benchmark.backlog games.pgn
"""

import os
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import psutil
import typer

from ops.harness.cluster import Cluster
from ops.harness.waiting import wait_for

MEGABYTE = 1e6


@dataclass(frozen=True, slots=True)
class Load:
    answered_seconds: float
    first_result_seconds: float
    games_done: int
    #: From the upload's answer until the last of those games was done.
    seconds: float
    live_seconds: float
    peak_bytes: Counter[str]


@contextmanager
def _cluster() -> Iterator[Cluster]:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Cluster(Path(folder), cpus="auto")) as cluster,
    ):
        cluster.start_all(len(os.sched_getaffinity(0)))
        yield cluster


def _live_seconds(cluster: Cluster, game: bytes) -> float:
    started = time.monotonic()
    record = cluster.http.post("/v1/games?wait=300", content=game, timeout=310).json()
    if record["status"] != "done":
        raise RuntimeError(f"The live game is {record['status']}.")
    return time.monotonic() - started


def _note_memory(cluster: Cluster, peaks: Counter[str]) -> None:
    for role, process in cluster.running.items():
        for each in (psutil.Process(process.pid), *cluster.descendants(role)):
            with suppress(OSError, psutil.NoSuchProcess):
                status = Path(f"/proc/{each.pid}/status").read_text()
                name = role if each.pid == process.pid else f"{role}'s {each.name()}"
                if peak := re.search(r"VmHWM:\s+(\d+) kB", status):
                    peaks[name] = max(peaks[name], 1024 * int(peak[1]))


def under_load(upload: bytes, games_to_time: int, live_game: bytes) -> Load:
    peaks: Counter[str] = Counter()
    with _cluster() as cluster:
        sent = time.monotonic()
        batch = cluster.submit(upload)
        answered = time.monotonic()

        def has_done(games: int) -> bool:
            return bool(cluster.batch(batch)["games"]["done"] >= games)

        wait_for(lambda: has_done(1), "the first result", 600, 0.25)
        first_result = time.monotonic() - sent
        wait_for(lambda: has_done(games_to_time), "the games", 3600, 0.5)
        seconds = time.monotonic() - answered
        live = _live_seconds(cluster, live_game)
        _note_memory(cluster, peaks)
    return Load(answered - sent, first_result, games_to_time, seconds, live, peaks)


def main(pgn: Path, games_to_time: int = 12) -> None:
    games = re.split(rb"(?m)^(?=\[Event )", pgn.read_bytes())[1:]
    live_game, queued = games[-1], games[:-1]
    with _cluster() as cluster:
        print(
            f"A live game on an idle cluster: {_live_seconds(cluster, live_game):.1f} s", flush=True
        )
    for count in (500, 50_000):
        upload = b"".join(islice(cycle(queued), count))
        load = under_load(upload, games_to_time, live_game)
        memory = ", ".join(
            f"{name} {size / MEGABYTE:.0f}" for name, size in load.peak_bytes.items()
        )
        print(
            f"{count:,} games ({len(upload) / MEGABYTE:.1f} MB): "
            f"answered in {load.answered_seconds:.1f} s, "
            f"first result after {load.first_result_seconds:.1f} s, "
            f"{load.games_done} games in {load.seconds:.1f} s, "
            f"a live game in {load.live_seconds:.1f} s\n  peak MB: {memory}",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
