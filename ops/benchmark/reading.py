"""How `plymill check` compares with a bare python-chess loop, and how it grows with the file.

Usage: python -m ops.benchmark.reading GAMES.pgn [--repeats N]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

PLYMILL = str(Path(sys.executable).with_name("plymill"))
BARE_LOOP = """
import sys, chess.pgn
with open(sys.argv[1], encoding="utf-8", errors="replace") as file:
    while chess.pgn.read_game(file) is not None:
        pass
"""
COPIES = 10
# `check` exits with 1 where it rejects some games, which is still a whole reading.
WHOLE_READING = (0, 1)
BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True, order=True)
class Cost:
    cpu_seconds: float
    peak_megabytes: float


def measure(command: list[str]) -> Cost:
    """Return what one run of *command* costs, its start-up included."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in WHOLE_READING:
        sys.exit(f"{command[0]} ended with status {process.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * BYTES_PER_RSS_UNIT / 1e6)


def multiply(games: Path, target: Path) -> None:
    with target.open("wb") as copies:
        for _ in range(COPIES):
            with games.open("rb") as original:
                shutil.copyfileobj(original, copies)
            copies.write(b"\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("games", type=Path, help="a plain PGN file")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each; the best counts")
    arguments = parser.parse_args()
    games = str(arguments.games)

    with tempfile.TemporaryDirectory() as folder:
        longer = Path(folder, "longer.pgn")
        multiply(arguments.games, longer)
        commands = {
            "chess.pgn.read_game loop": [sys.executable, "-c", BARE_LOOP, games],
            "plymill check": [PLYMILL, "check", games],
            "plymill check --format ndjson": [PLYMILL, "check", games, "--format", "ndjson"],
            f"plymill check, {COPIES} times the file": [PLYMILL, "check", str(longer)],
        }
        # Taking turns spreads the machine's other load over all alike.
        repeats = [list(map(measure, commands.values())) for _ in range(arguments.repeats)]
    costs = [min(runs) for runs in zip(*repeats, strict=True)]

    print(f"{'':36}{'CPU s':>8}{'Peak MB':>9}")
    for name, cost in zip(commands, costs, strict=True):
        print(f"{name:36}{cost.cpu_seconds:8.2f}{cost.peak_megabytes:9.0f}")
    bare, check, _, longer_check = (cost.cpu_seconds for cost in costs)
    print(f"\ncheck takes {check / bare:.2f} of the bare loop's time.")
    print(f"{COPIES} times the file takes {longer_check / check:.1f} times as long.")


if __name__ == "__main__":
    main()
