"""Opening gzip, bzip2, zstd and zip as streams, within a budget of unpacked bytes."""

import bz2
import copy
import gzip
import io
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import PurePath
from typing import IO, Any, TypeVar

from plymill.model.errors import InputError, LimitError
from plymill.reading.formats import FORMATS
from plymill.reading.limits import MIB, Limits

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

BLOCK_BYTES = 1 << 16
# A bomb is small, so unpacking this much ahead finds it before any time goes into its games.
PROBED_BYTES = 16 * MIB
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
# zipfile holds an archive's whole index in memory. This much lists some 100,000 files.
MAX_ZIP_INDEX_BYTES = 8 * MIB
ZIP_ENCRYPTED = 0x1
# So much of so many files that are not named as games is looked at.
PEEKED_BYTES, MAX_PEEKS = 1024, 1000
GAME_SUFFIXES = {".gz", ".bz2", ".zst", ".zip"}.union(*(each.suffixes for each in FORMATS))
GAME_NAMES = re.compile(f"(?:{'|'.join(map(re.escape, sorted(GAME_SUFFIXES)))})$", re.I)
#: An event has its TRF too, and FIDE's lists: players_list_xml.xml, standard_oct26frl_xml.xml.
EVENT_NAMES = re.compile(rf"{GAME_NAMES.pattern}|\.trf(?:x|16|2[56])?$|(?:list|frl).*\.xml$", re.I)
#: The comment of a zip whose sender has chosen its files, so that all are read, however named.
BUNDLE_COMMENT = b"plymill bundle"

_DECOMPRESSORS: dict[bytes, Callable[[Any], io.BufferedIOBase]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    # A skippable frame, with which pzstd begins Lichess's monthly dumps.
    b"\x50\x2a\x4d\x18": zstd.open,
}
_DAMAGE = (EOFError, OSError, zlib.error, zstd.ZstdError, zipfile.BadZipFile)

Named = TypeVar("Named")


class Budget:
    """Counts unpacked bytes, at every level of packing."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._left = limits.max_unpacked_bytes

    def require(self, size: int) -> None:
        if size > self._left:
            limit = self._limits.describe("max_unpacked_bytes")
            raise LimitError(f"The input unpacks to more than {limit}.")

    def spend(self, size: int) -> None:
        self.require(size)
        self._left -= size


class Content:
    """A stream whose first block can be looked at. Damaged packing ends it early, and is noted."""

    def __init__(
        self, read: Callable[[int], bytes], budget: Budget | None = None, name: str | None = None
    ) -> None:
        #: Its name in a zip.
        self.name = name
        self._read = read
        self._budget = budget
        self.is_damaged = False
        self.head = self._full_block()
        self._unread = io.BytesIO(self.head)

    def read(self, size: int = BLOCK_BYTES) -> bytes:
        if data := self._unread.read(size):
            return data
        self._unread = io.BytesIO(self._full_block())
        return self._unread.read(size)

    def peek(self, size: int) -> bytes:
        """Return the next *size* bytes or so, and leave them to be read."""
        unread = self._unread.read()
        data = unread + self._full_block(size - len(unread))
        self._unread = io.BytesIO(data)
        return data

    def _full_block(self, size: int = BLOCK_BYTES) -> bytes:
        # Blocks do not depend on how a pipe happens to deliver, so neither does the reading.
        block = bytearray()
        while len(block) < size and (data := self._some(min(BLOCK_BYTES, size - len(block)))):
            block += data
        return bytes(block)

    def _some(self, size: int) -> bytes:
        if self._budget is None:
            return self._read(size)
        try:
            data = b"" if self.is_damaged else self._read(size)
        except _DAMAGE as error:
            # bz2 reports bad data as an OSError too, but only the system's own have a number.
            if getattr(error, "errno", None):
                raise
            self.is_damaged = True
            return b""
        self._budget.spend(len(data))
        return data


def decompress(content: Content, budget: Budget) -> Content | None:
    """Return what *content* unpacks to, or None if it is not compressed."""
    for signature, open_stream in _DECOMPRESSORS.items():
        if content.head.startswith(signature):
            probe = open_stream(io.BytesIO(content.peek(PROBED_BYTES)))
            trial = Content(probe.read1, copy.copy(budget))
            while trial.read():
                pass
            return Content(open_stream(content).read1, budget)
    return None


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX")) and part != ".." for part in path.parts)


def game_files(
    files: Iterable[Named], path: Callable[[Named], PurePath], names: re.Pattern[str]
) -> list[Named]:
    """Return the files of a folder or archive that have such *names*, or else all in sight."""
    visible = [file for file in files if not is_hidden(path(file))]
    named = [
        file
        for file in visible
        if names.search(path(file).name) and path(file).stem.lower() != "readme"
    ]
    return named or visible


class _ZipCopy(tempfile.SpooledTemporaryFile[bytes]):
    """A zip's index is at its end, so a stream must be copied before it can be opened."""

    def read(self, size: int = -1, /) -> bytes:
        if size > MAX_ZIP_INDEX_BYTES:
            raise LimitError(
                f"The zip archive's index is past the limit of {MAX_ZIP_INDEX_BYTES // MIB} MiB."
            )
        return super().read(size)


class Archive:
    def __init__(self, file: IO[bytes], budget: Budget, names: re.Pattern[str]) -> None:
        try:
            self._zip = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise InputError("The zip archive is cut short or damaged.") from error
        if {"[Content_Types].xml", "mimetype"} & set(self._zip.namelist()):
            raise InputError("This is an office document, not a game file. Save it as plain text.")
        self._budget = budget
        files = (member for member in self._zip.infolist() if not member.filename.endswith("/"))
        self._is_bundle = self._zip.comment == BUNDLE_COMMENT
        self.members = (
            list(files)
            if self._is_bundle
            else game_files(files, lambda m: PurePath(m.filename), names)
        )
        budget.require(sum(member.file_size for member in self.members))

    def name(self, member: zipfile.ZipInfo) -> str:
        # A bundle has each file in a folder of its own, since two may have one name.
        name = member.filename
        return name.partition("/")[2] or name if self._is_bundle else name

    def passed_over(self) -> list[str]:
        """Return the files that hold PGN, but are not read as they are not named so."""
        chosen = set(map(id, self.members))
        others = (each for each in self._zip.infolist() if id(each) not in chosen)
        visible = (each for each in others if not is_hidden(PurePath(each.filename)))
        return [each.filename for each in islice(visible, MAX_PEEKS) if self._holds_pgn(each)]

    def _holds_pgn(self, member: zipfile.ZipInfo) -> bool:
        try:
            return b'[Event "' in self._stream(member).read(PEEKED_BYTES)
        except (InputError, *_DAMAGE):
            return False

    def open(self, member: zipfile.ZipInfo) -> Content:
        return Content(self._stream(member).read1, self._budget, self.name(member))

    def _stream(self, member: zipfile.ZipInfo) -> Any:
        if member.flag_bits & ZIP_ENCRYPTED:
            raise InputError("The zip archive needs a password. Unpack it first.")
        # zipfile unpacks its other methods with no bound on memory.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("The zip archive uses a rare compression method. Unpack it first.")
        try:
            return self._zip.open(member)
        except (*_DAMAGE, NotImplementedError, ValueError, OverflowError) as error:
            raise InputError("The zip archive is damaged.") from error


@contextmanager
def open_archive(content: Content, budget: Budget, names: re.Pattern[str]) -> Iterator[Archive]:
    with _ZipCopy(max_size=MIB) as file:
        shutil.copyfileobj(content, file)
        yield Archive(file, budget, names)
