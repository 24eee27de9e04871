"""What a caller gives as games, turned into files to read: paths, folders, addresses, content."""

import io
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import groupby
from pathlib import Path, PurePath
from typing import IO, Any, BinaryIO, cast

from plymill.errors import InputError
from plymill.games.read import Source
from plymill.games.unpack import GAME_SUFFIXES, game_files, is_hidden
from plymill.record import Record
from plymill.sites.address import Address, parse_address

NAMED_SKIPS = 3

Input = str | bytes | os.PathLike[str] | IO[bytes] | IO[str] | Record | dict[str, Any] | Source
#: A path, an address on a site, the games' text or bytes, an open file, a record, a JSON
#: game as a dict; or several. A `Source` is for plymill's own use.
Games = Input | Iterable[Input]


def sources_of(games: Games, tell: Callable[[str], None]) -> list[Source]:
    """Return each file's name and how to open it. Remarks for the user go to *tell*."""
    match games:
        case str() if _is_content(games):
            return [_in_memory("text", games)]
        case str() | os.PathLike():
            return _named(_path(games), tell)
        case bytes() | bytearray() | memoryview():
            return [_in_memory("bytes", bytes(games))]
        case (str(name), opener) if callable(opener):
            return [(name, opener)]
        case Record():
            return [_in_memory("record", games.model_dump_json())]
        case dict():
            return sources_of([games], tell)
        case _ if hasattr(games, "read"):
            return [_already_open(cast(IO[Any], games))]
        case Iterable():
            return list(_several(cast(Iterable[Input], games), tell))
    raise TypeError(
        f"Games are paths, text, bytes, files, records or dicts, not {type(games).__name__}."
    )


def address_of(name: Path) -> Address | None:
    """Return what *name* stands for on a site, unless a file has that name."""
    return None if os.path.lexists(name) else parse_address(name.as_posix())


def files_under(file: Path) -> tuple[list[Path], list[Path]]:
    """Return the files that *file* stands for, and those in it that are passed over."""
    try:
        # A mistyped name stops the command at once, not after hours on the files before it.
        file.stat()
        if not file.is_dir():
            return [file], []
        found = [
            path
            for path in sorted(file.rglob("*"), key=_natural_order)
            if path.is_file() and not is_hidden(path.relative_to(file))
        ]
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}.") from error
    if not found:
        raise InputError(f"{file}: The folder is empty.")
    chosen = game_files(found, lambda path: path.relative_to(file))
    return chosen, sorted(set(found) - set(chosen))


def _several(parts: Iterable[Input], tell: Callable[[str], None]) -> Iterator[Source]:
    for are_dicts, run in groupby(parts, lambda part: isinstance(part, dict)):
        if are_dicts:
            # As one file, so that a bad one among others is a record with its id.
            yield _in_memory("games", "\n".join(json.dumps(each, default=str) for each in run))
        else:
            yield from (source for part in run for source in sources_of(part, tell))


def _named(name: Path, tell: Callable[[str], None]) -> list[Source]:
    if address := address_of(name):
        from plymill.sites.fetch import fetched

        return [(str(address), partial(fetched, address, tell))]
    paths, skipped = files_under(name)
    if skipped:
        names = ", ".join(path.name for path in skipped[:NAMED_SKIPS])
        more = f" and {len(skipped) - NAMED_SKIPS} more" if len(skipped) > NAMED_SKIPS else ""
        tell(f"Skipped in {name}, as not named like game files: {names}{more}.")
    return [(str(path), partial(_open, path)) for path in paths]


def _is_content(text: str) -> bool:
    """Tell games from a name, so that a mistyped name is still reported as a missing file."""
    if not text.strip() or "\n" in text.strip() or "\0" in text:
        return True
    if os.path.lexists(_path(text)) or parse_address(text):
        return False
    is_wordy = bool(re.search(r"\s|^[\[{]|^1\.", text))
    return is_wordy and PurePath(text).suffix.lower() not in GAME_SUFFIXES


def _path(name: str | os.PathLike[str]) -> Path:
    return Path(name).expanduser() if os.fspath(name).startswith("~/") else Path(name)


def _in_memory(name: str, content: str | bytes) -> Source:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return name, partial(io.BytesIO, data)


def _already_open(file: IO[Any]) -> Source:
    name = file.name if isinstance(getattr(file, "name", None), str) else "file"
    # Wrappers such as tempfile's show only by what they give that they hold text.
    if isinstance(file.read(0), str):
        return _in_memory(name, file.read())
    return name, lambda: nullcontext(cast(BinaryIO, file))


def _open(path: Path) -> BinaryIO:
    return path.open("rb")


def _natural_order(path: Path) -> tuple[list[str | int], Path]:
    """Put round 2 before round 10."""
    parts = re.split(r"([0-9]+)", path.as_posix())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path
