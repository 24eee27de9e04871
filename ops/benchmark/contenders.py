"""Running each contender against the clock, and keeping what need not be run twice."""

import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import chess
import chess.pgn
from pydantic import TypeAdapter

from ops.benchmark import schedules
from ops.benchmark.grading import MATE_CENTIPAWNS, Analysed
from ops.harness.cluster import environment
from plymill.engine.locate import Installation
from plymill.model.choices import PresetName
from plymill.model.errors import InputError, SetupError

_NUMBERED = re.compile(r"(depth|loop|fishnet)-[1-9][0-9]*")


@dataclass(frozen=True, slots=True)
class Timed:
    games: list[Analysed]
    #: Of every process involved, the engines' included.
    cpu_seconds: float
    wall_seconds: float


_ANALYSED_JSON = TypeAdapter(Analysed)
_TIMED_JSON = TypeAdapter(Timed)


def family_of(name: str) -> str:
    """Return `plymill`, `loop` or `fishnet`."""
    if name in list(PresetName):
        return "plymill"
    if numbered := _NUMBERED.fullmatch(name):
        return "plymill" if numbered[1] == "depth" else numbered[1]
    raise InputError(
        f"{name!r} is no contender. Name a preset ({', '.join(PresetName)}), "
        "depth-N for plymill at one depth, loop-DEPTH or fishnet-NODES."
    )


@dataclass(frozen=True, slots=True)
class Bench:
    games: Sequence[chess.Board]
    engine: Installation
    jobs: int
    #: Where references and the baselines' runs are kept.
    folder: Path

    def reference(self, nodes: int) -> list[Analysed]:
        """Return each game searched backward at *nodes* a position. Each is kept once done."""
        missing = [game for game in self.games if not self.reference_file(nodes, game).exists()]
        keep = partial(self._keep_reference, nodes)
        schedule = schedules.backward(nodes)
        schedules.search_on_cores(missing, schedule, self.engine.path, self.jobs, keep)
        files = (self.reference_file(nodes, game) for game in self.games)
        return [_ANALYSED_JSON.validate_json(file.read_bytes()) for file in files]

    def reference_file(self, nodes: int, game: chess.Board) -> Path:
        return self._file(f"reference-{nodes}", [game])

    def run(self, name: str, *, retime: bool = False) -> Timed:
        """Measure a contender. Only plymill changes, so the others' runs are kept."""
        family = family_of(name)
        if family == "plymill":
            return _timed(partial(self._analyse, name))
        # Times belong to a build and a number of jobs, as nodes do not.
        file = self._file(name, self.games, str(self.engine.path), str(self.jobs))
        if retime or not file.exists():
            make = schedules.loop if family == "loop" else schedules.fishnet
            schedule = make(int(name.rpartition("-")[2]))
            search = partial(
                schedules.search_on_cores, self.games, schedule, self.engine.path, self.jobs
            )
            _write(file, _TIMED_JSON.dump_json(_timed(search)))
        return _TIMED_JSON.validate_json(file.read_bytes())

    def _keep_reference(self, nodes: int, game: chess.Board, analysed: Analysed) -> None:
        _write(self.reference_file(nodes, game), _ANALYSED_JSON.dump_json(analysed))

    def _file(self, kind: str, games: Sequence[chess.Board], *details: str) -> Path:
        text = "\n".join([str(self.engine.identity), *details, *map(_pgn, games)])
        return self.folder / f"{kind}-{hashlib.sha256(text.encode()).hexdigest()[:16]}.json"

    def _analyse(self, name: str) -> list[Analysed]:
        is_preset = name in list(PresetName)
        search = ("--preset", name) if is_preset else ("--depth", name.removeprefix("depth-"))
        # No setting but the choice of CPUs may reach it: one could send the games to a server.
        variables = environment(cpus=os.environ.get("PLYMILL_CPUS", "auto"))
        # An empty data folder, so that no cache helps.
        with tempfile.TemporaryDirectory() as folder:
            pgn = Path(folder, "games.pgn")
            pgn.write_text("\n\n".join(map(_pgn, self.games)), encoding="utf-8")
            command = [
                *(str(Path(sys.executable).with_name("plymill")), "analyse", str(pgn)),
                *(*search, "--model", "lichess", "--format", "ndjson"),
                *("--engine", str(self.engine.path), "--jobs", str(self.jobs)),
                *("--data-dir", folder),
            ]
            done = subprocess.run(command, env=variables, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise SetupError(f"plymill analyse exited with {done.returncode}: {done.stderr}")
        return [_analysed(json.loads(line)) for line in done.stdout.split("\n") if line]


def _timed(search: Callable[[], list[Analysed]]) -> Timed:
    def cpu_seconds() -> float:
        times = os.times()
        return times.children_user + times.children_system

    cpu, wall = cpu_seconds(), time.monotonic()
    games = search()
    return Timed(games, cpu_seconds() - cpu, time.monotonic() - wall)


def _analysed(record: dict[str, Any]) -> Analysed:
    def centipawns(move: dict[str, Any]) -> int:
        if move["eval"] and "cp" in move["eval"]:
            return int(move["eval"]["cp"])
        # After checkmate there is no evaluation, but there is a winning chance.
        return MATE_CENTIPAWNS if move["win"] > 50 else -MATE_CENTIPAWNS

    moves = record["moves"]
    return Analysed(
        [centipawns(move) for move in moves],
        [move["best"] for move in moves],
        record["engine"]["nodes"],
    )


def _pgn(game: chess.Board) -> str:
    return str(chess.pgn.Game.from_board(game))


def _write(file: Path, content: bytes) -> None:
    """Write all or nothing, so that an interrupted run can be resumed."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(f".{os.getpid()}")
    draft.write_bytes(content)
    draft.replace(file)
