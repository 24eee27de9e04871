"""This machine's sets of stored openings: a file each, in the data folder."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plymill.model.errors import InputError, SetupError
from plymill.model.openings import SetSummary, checked_name
from plymill.planning.opening_set import OpeningSet
from plymill.settings import Settings

FOLDER = "openings"
SUFFIX = ".set"


def load(settings: Settings, name: str) -> OpeningSet:
    """Read the set whole, so that a run does not notice if it is rebuilt or removed."""
    return _read(_path(settings, name))


def check_writable(settings: Settings, name: str) -> None:
    _remove(_write_draft(_path(settings, name), b""))


def store(settings: Settings, name: str, packed: bytes) -> SetSummary:
    path = _path(settings, name)
    _write_draft(path, packed).replace(path)
    return _summary(path)


def export(settings: Settings, name: str) -> bytes:
    path = _path(settings, name)
    with _reading(path):
        packed = path.read_bytes()
        # Damage should show here, and not on the machine that gets the file.
        OpeningSet(packed)
    return packed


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
    with _reading(path):
        return OpeningSet(path.read_bytes())


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise _missing(path) from None
    except (OSError, EOFError, ValueError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "It is damaged"
        raise SetupError(f"Cannot read {path}: {cause}. Build the set again.") from error


def _write_draft(path: Path, content: bytes) -> Path:
    draft = path.with_name(f".{path.stem}.{os.getpid()}")
    try:
        path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        draft.write_bytes(content)
    except OSError as error:
        raise SetupError(f"Cannot write to {path.parent}: {error.strerror}.") from error
    return draft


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
