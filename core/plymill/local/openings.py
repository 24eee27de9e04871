"""The sets of this machine: a file each, in the data folder."""

import os
import zlib
from collections.abc import Callable
from pathlib import Path

from plymill.engine.cpus import Placement
from plymill.engine.locate import find_engine
from plymill.local.positions import search_positions
from plymill.model.errors import InputError, SetupError
from plymill.model.openings import BuildRequest, SetSummary, checked_name
from plymill.planning.openings.choosing import as_game
from plymill.planning.openings.opening_set import OpeningSet, Origin, pack_set
from plymill.planning.presets import choose_preset
from plymill.settings import Settings

FOLDER = "openings"
SUFFIX = ".set"


def load_openings(settings: Settings, name: str | None) -> OpeningSet | None:
    """Return the set of this *name* for `LocalRun`, or none for no name.

    It is read whole, so a run does not notice if it is rebuilt or removed.
    """
    return None if name is None else _read(_path(settings, name))


def build(
    settings: Settings,
    name: str,
    request: BuildRequest,
    placement: Placement,
    on_progress: Callable[[int], None] = lambda _: None,
) -> SetSummary:
    """Search the positions, which are EPDs, and only then replace any set of this *name*.

    Each result goes to the unit cache, so a build that was stopped goes on where it was.
    """
    path = _path(settings, name)
    draft = path.with_name(f".{name}.{os.getpid()}")
    # A folder that cannot be written to must show now, and not after hours.
    _write(draft, b"")
    _remove(draft)
    engine, preset = find_engine(settings), choose_preset(depth=request.depth, lines=request.lines)
    games, found = map(as_game, request.positions), {}
    for index, result in search_positions(games, preset, engine, settings, placement):
        found[request.positions[index]] = result
        on_progress(len(found))
    _write(draft, pack_set(Origin(engine.identity, preset.name), found))
    draft.replace(path)
    return _summary(path)


def summaries(settings: Settings) -> list[SetSummary]:
    return [_summary(path) for path in sorted((settings.data_dir / FOLDER).glob(f"*{SUFFIX}"))]


def remove(settings: Settings, name: str) -> None:
    _remove(_path(settings, name))


def _path(settings: Settings, name: str) -> Path:
    return settings.data_dir / FOLDER / f"{checked_name(name)}{SUFFIX}"


def _summary(path: Path) -> SetSummary:
    try:
        return SetSummary(name=path.stem, status="ready", contents=_read(path).contents())
    except SetupError as error:
        return SetSummary(name=path.stem, status="failed", error=str(error))


def _read(path: Path) -> OpeningSet:
    try:
        return OpeningSet(path.read_bytes())
    except FileNotFoundError:
        raise _missing(path) from None
    except (OSError, EOFError, ValueError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "It is damaged"
        raise SetupError(f"Cannot read {path}: {cause}. Build the set again.") from error


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise SetupError(f"Cannot write to {path.parent}: {error.strerror}.") from error


def _remove(path: Path) -> None:
    try:
        path.unlink()
    except FileNotFoundError:
        raise _missing(path) from None
    except OSError as error:
        raise SetupError(f"Cannot remove {path}: {error.strerror}.") from error


def _missing(path: Path) -> InputError:
    return InputError(
        f"This machine has no set of openings named {path.stem}. See `plymill openings list`."
    )
