"""How fast an engine is, and whether its build makes the most of this machine's CPU."""

import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import chess

from plymill.engine.process import Engine
from plymill.engine.slot import GRACE_SECONDS
from plymill.engine.uci import parse_instruction_sets, parse_search
from plymill.planning.unit import Effort, Search

# A middlegame from Spassky against Fischer, 1972. It takes a second or less.
SAMPLE = Search(
    "r1bq1rk1/pp3ppp/1bn1pn2/2P5/2B5/P3PN2/1P2NPPP/R1BQ1RK1 b - - 0 1", (), Effort(nodes=500_000)
)
# What speeds up the network most. Stockfish's names for them are Linux's, in capitals.
VECTOR_INSTRUCTIONS = ("AVX2", "SSSE3")
CPU_INFO = Path("/proc/cpuinfo")


@dataclass(frozen=True, slots=True)
class Speed:
    nodes_per_second: int
    #: What the engine was compiled to use. Empty if it does not say.
    instruction_sets: tuple[str, ...]


def measure(path: Path) -> Speed:
    """Time one search on one core."""
    with closing(Engine(path)) as engine:
        compiler = engine.ask("compiler\nisready", "readyok", GRACE_SECONDS)
        started = time.perf_counter()
        output = engine.ask(SAMPLE.commands(), "bestmove", GRACE_SECONDS)
        seconds = time.perf_counter() - started
    nodes = parse_search(output, chess.Board(SAMPLE.fen).turn).nodes
    return Speed(round(nodes / seconds), parse_instruction_sets(compiler))


def unused_instruction_set(built_for: tuple[str, ...], cpu_info: Path = CPU_INFO) -> str | None:
    """Return the best vector instructions of this CPU, if a build leaves them unused."""
    try:
        offered = set(cpu_info.read_text().upper().split())
    except OSError:
        return None
    best = next((name for name in VECTOR_INSTRUCTIONS if name in offered), None)
    return best if built_for and best not in built_for else None
