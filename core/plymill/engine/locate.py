"""Finding the engine, and how fast its build is on this CPU."""

import os
import shutil
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import chess

from plymill.engine.process import Engine
from plymill.engine.slot import GRACE_SECONDS
from plymill.engine.uci import parse_instruction_sets, parse_search
from plymill.model.errors import EngineError, SetupError
from plymill.planning.unit import Effort, EngineId, Search
from plymill.settings import Settings

# Debian puts games here, and leaves the folder off most users' PATH.
DEBIAN_GAMES = "/usr/games"

# A middlegame from Spassky against Fischer, 1972. It takes a second or less.
SAMPLE = Search(
    "r1bq1rk1/pp3ppp/1bn1pn2/2P5/2B5/P3PN2/1P2NPPP/R1BQ1RK1 b - - 0 1", (), Effort(nodes=500_000)
)
# What speeds up the network most. Stockfish's names for them are Linux's, in capitals.
VECTOR_INSTRUCTIONS = ("AVX2", "SSSE3")
CPU_INFO = Path("/proc/cpuinfo")


@dataclass(frozen=True, slots=True)
class Installation:
    path: Path
    identity: EngineId


def installed_path(settings: Settings) -> Path:
    """Return where `plymill engine install` puts the engine."""
    return settings.data_dir / "engine" / "stockfish"


def find_engine(settings: Settings) -> Installation:
    """Return the engine to use, having started it once to learn what it is."""
    path = _engine_path(settings)
    try:
        engine = Engine(path)
    except EngineError as error:
        raise SetupError(f"{path} does not work as a chess engine: {error}.") from error
    engine.close()
    return Installation(path, engine.identity)


def _engine_path(settings: Settings) -> Path:
    if settings.engine:
        if found := shutil.which(Path(settings.engine).expanduser()):
            return Path(found).absolute()
        if (here := Path(settings.engine)).is_file() and os.access(here, os.X_OK):
            return here.absolute()
        raise SetupError(f"The engine {settings.engine} is not there, or is not executable.")
    folders = [str(installed_path(settings).parent), *os.get_exec_path(), DEBIAN_GAMES]
    if found := shutil.which("stockfish", path=os.pathsep.join(folders)):
        return Path(found).absolute()
    raise SetupError(
        "Stockfish was not found. Run `plymill engine install`, install it with your package "
        "manager, or name it with --engine."
    )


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
