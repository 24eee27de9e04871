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

from plymill.model.errors import InputError
from plymill.model.record import Record
from plymill.model.text import quote
from plymill.reading.faults import NAME_CHARACTERS
from plymill.reading.read import Source
from plymill.reading.sites.address import Address, parse_address
from plymill.reading.unpack import GAME_NAMES, GAME_SUFFIXES, game_files, is_hidden

NAMED_SKIPS = 3
SCREENING_MARK = ".screening"

Tell = Callable[[str], None]
Input = str | bytes | os.PathLike[str] | IO[bytes] | IO[str] | Record | dict[str, Any] | Source
#: A path, an address on a site, a file's bytes, an open file, a record, a JSON game as a dict;
#: or several. Each call says what a `str` is to it. A `Source` is for plymill's own use.
Games = Input | Iterable[Input]


def sources_of(
    games: Games,
    tell: Tell,
    warn: Tell | None = None,
    *,
    str_is_text: bool = False,
    names: re.Pattern[str] = GAME_NAMES,
) -> list[Source]:
    """Return each file's name and how to open it. Remarks for the user go to *tell*.

    Of a folder, the files with *names* are taken. That others are skipped goes to *warn*, if given.
    A `str` is a path or an address. With *str_is_text* it is the games' text, and never those.
    """
    match games:
        case str() if str_is_text:
            return [_in_memory("text", games)]
        case str() if _names_nothing(games):
            raise _no_such_name(games)
        case str() | os.PathLike():
            return _named(_path(games), tell, warn or tell, names)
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
            each = partial(sources_of, tell=tell, warn=warn, str_is_text=str_is_text, names=names)
            return list(_several(cast(Iterable[Input], games), each))
    raise TypeError(f"Games are paths, bytes, files, records or dicts, not {type(games).__name__}.")


def address_of(name: Path) -> Address | None:
    """Return what *name* stands for on a site, unless a file has that name."""
    return None if os.path.lexists(name) else parse_address(name.as_posix())


def files_under(file: Path, names: re.Pattern[str] = GAME_NAMES) -> tuple[list[Path], list[Path]]:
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
    # An event's screening may lie among its games, and must be neither quoted nor sent on.
    public = [path for path in found if not path.stem.endswith(SCREENING_MARK)]
    chosen = game_files(public, lambda path: path.relative_to(file), names)
    return chosen, sorted(set(found) - set(chosen))


def _several(parts: Iterable[Input], each: Callable[[Input], list[Source]]) -> Iterator[Source]:
    for are_dicts, run in groupby(parts, lambda part: isinstance(part, dict)):
        if are_dicts:
            # As one file, so that a bad one among others is a record with its id.
            yield _in_memory("games", "\n".join(json.dumps(game, default=str) for game in run))
        else:
            yield from (source for part in run for source in each(part))


def _named(name: Path, tell: Tell, warn: Tell, names: re.Pattern[str]) -> list[Source]:
    if address := address_of(name):
        from plymill.reading.sites.fetch import fetched

        return [(str(address), partial(fetched, address, tell))]
    paths, skipped = files_under(name, names)
    if skipped:
        shown = ", ".join(path.name for path in skipped[:NAMED_SKIPS])
        more = f" and {len(skipped) - NAMED_SKIPS} more" if len(skipped) > NAMED_SKIPS else ""
        warn(f"Skipped in {name}, as not named like game files: {shown}{more}.")
    return [(str(path), partial(_open, path)) for path in paths]


def _names_nothing(text: str) -> bool:
    # As a Path, the empty name would be the working folder.
    if not text:
        return True
    try:
        _path(text).lstat()
    except (OSError, ValueError) as error:
        return not (isinstance(error, PermissionError) or parse_address(text))
    return False


def _no_such_name(text: str) -> InputError:
    # A mistyped name is shown whole, and of what may be a game, only the start.
    is_like_a_name = PurePath(text).suffix.lower() in GAME_SUFFIXES or not re.search(r'[\s"]', text)
    return InputError(
        f"No such file or folder: {quote(text, NAME_CHARACTERS) if is_like_a_name else quote(text)}"
        ". A str is a path or a site's address. Pass the text of games as bytes, such as "
        "text.encode(), or as an open file."
    )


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
