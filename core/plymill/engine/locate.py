"""Finding the engine."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from plymill.engine.process import Engine
from plymill.model.errors import EngineError, SetupError
from plymill.planning.unit import EngineId
from plymill.settings import Settings

# Debian puts games here, and leaves the folder off most users' PATH.
DEBIAN_GAMES = "/usr/games"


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
