"""How many positions one aggregator carries for each second of its own CPU time.

The engines are scripted and answer at once, so the games' own moves are all that is real.

    python -m ops.benchmark.coordinator games.pgn
"""

import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
import typer

from ops.harness.cluster import Cluster
from ops.harness.postgres import Postgres
from ops.harness.scripted_engine import ScriptedEngine
from ops.harness.waiting import wait_for
from plymill.model.choices import PresetName

TIMEOUT_SECONDS = 3600


def cpu_seconds(pid: int) -> float:
    times = psutil.Process(pid).cpu_times()
    return float(times.user + times.system)


def measure(games: bytes, preset: PresetName, database_url: str | None, slots: int) -> str:
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        engine = ScriptedEngine(folder / "engine")
        cluster = stack.enter_context(closing(Cluster(folder, database_url, engine=engine.path)))
        cluster.start_all(slots)
        aggregator = cluster.running["aggregator"].pid
        cpu_before, started = cpu_seconds(aggregator), time.monotonic()
        batch_id = cluster.submit(games, preset=preset.value)
        wait_for(lambda: cluster.batch(batch_id)["finished_at"], "the end", TIMEOUT_SECONDS, 0.5)
        cpu, wall = cpu_seconds(aggregator) - cpu_before, time.monotonic() - started
        batch = cluster.batch(batch_id)
        positions, done = batch["positions"]["total"], batch["games"]["done"]
        units = cluster.metric("plymill_unit_seconds_count") or 0
    return (
        f"{positions / cpu:6,.0f} positions a CPU-second "
        f"({done:,} games, {positions:,} positions, {units / done:.1f} units a game, "
        f"{cpu:.1f} s of CPU in {wall:.0f} s)"
    )


def main(
    pgn: Path, preset: PresetName = PresetName.STANDARD, slots: int = 8, sqlite: bool = True
) -> None:
    games = pgn.read_bytes()
    with closing(Postgres(syncs=True)) as postgres:
        print("PostgreSQL", measure(games, preset, postgres.new_database(), slots), flush=True)
    if sqlite:
        print("SQLite    ", measure(games, preset, None, slots))


if __name__ == "__main__":
    typer.run(main)
