"""Reading the file of `plymill openings import`, and telling the user what it held."""

import io
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import chess

from plymill.local.protocol import Backend
from plymill.model.errors import InputError, PlymillError
from plymill.model.openings import Contents, SetSummary
from plymill.model.text import counted
from plymill.planning.opening_import import Imported, import_evaluations
from plymill.reading.unpack import Content
from plymill_cli.inputs import STANDARD_INPUT
from plymill_cli.messages import say
from plymill_cli.output import write_bytes
from plymill_cli.progress import ImportMeter


class InputFile:
    """A file or standard input, which counts the bytes that are read."""

    def __init__(self, path: Path) -> None:
        is_piped = path == STANDARD_INPUT
        self._name = "standard input" if is_piped else path
        self.bytes_read = 0
        with self._reading():
            self._file = io.FileIO(sys.stdin.fileno() if is_piped else path, closefd=not is_piped)
        #: A pipe has none.
        self.size = os.fstat(self._file.fileno()).st_size or None
        self.content = Content(self._read)

    def close(self) -> None:
        self._file.close()

    def _read(self, size: int) -> bytes:
        with self._reading():
            data = self._file.read(size)
        self.bytes_read += len(data)
        return data

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"{self._name}: {error.strerror}.") from error


def read_evaluations(file: InputFile, epds: Sequence[str], min_depth: int) -> Imported:
    """Return what the file holds of these positions, which is at least one of them."""
    meter = ImportMeter(len(epds), file.size)

    def follow(so_far: Imported) -> None:
        meter.on_block(found=len(so_far.found), lines=so_far.lines, bytes_read=file.bytes_read)

    with meter.shown():
        imported = import_evaluations(file.content, epds, min_depth, follow)
    for remark in _remarks(imported, len(epds), min_depth):
        say(remark)
    if not imported.found:
        raise InputError("The file gives none of the positions, so no set is made.")
    return imported


def _remarks(imported: Imported, wanted: int, min_depth: int) -> Iterator[str]:
    found, shallow, faults = len(imported.found), len(imported.too_shallow), imported.faults
    yield f"Found {found:,} of {counted(wanted, 'position')} in {counted(imported.lines, 'line')}."
    if lacking := wanted - found - shallow - len(faults):
        yield f"The file lacks {lacking:,}."
    if shallow:
        yield f"Left out {shallow:,} below depth {min_depth} (--min-depth)."
    if faults:
        yield f"Left out {len(faults):,} with a fault. {next(iter(faults.values()))}"
    if imported.is_cut_short:
        yield f"The file is cut short or damaged after line {imported.lines:,}. Download it again."
    if found and chess.Board().epd() not in imported.found:
        yield "The starting position is missing, so no game that starts there can use the set."
    elif 0 < found < wanted:
        yield "A game is searched from its first position that is missing."


def store_import(
    backend: Backend, name: str, imported: Imported, wanted: int, old: Contents | None
) -> SetSummary:
    """Store the set in place of the *old* one, or else save it: it may have taken hours."""
    packed = imported.packed()
    if old and (imported.is_cut_short or len(imported.found) < min(wanted, old.positions)):
        _save(name, packed)
        raise InputError(f"The set {name} stays as it was, since this one is incomplete.")
    try:
        return backend.store_openings(name, packed)
    except PlymillError:
        _save(name, packed)
        raise


def _save(name: str, packed: bytes) -> None:
    saved = Path(tempfile.mkdtemp(prefix="plymill-")) / f"{name}.set"
    write_bytes([packed], saved)
    say(f"The new set is saved as {saved}, which `plymill openings import` takes.")
