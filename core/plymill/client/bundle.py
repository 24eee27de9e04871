"""Any number of files as one, to send to a server."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import PurePath
from typing import IO

from plymill.model.errors import InputError
from plymill.model.record import Record
from plymill.reading.faults import short_names
from plymill.reading.read import Source, refused_file
from plymill.reading.unpack import BUNDLE_COMMENT

BUNDLE_NAME = "games.zip"


@contextmanager
def bundled(sources: Sequence[Source]) -> Iterator[tuple[str, IO[bytes]]]:
    """Give a name and a file that can be sent a second time, which a pipe cannot.

    The same sources give the same bytes, as an idempotency key needs.
    """
    if not sources:
        raise InputError("There are no files, and so no games.")
    with ExitStack() as stack:
        try:
            if len(sources) == 1:
                named = base_name(sources[0][0]), _rewindable(sources[0], stack)
            else:
                named = BUNDLE_NAME, _zipped(sources, stack)
        except OSError as error:
            raise InputError(f"The upload cannot be put together: {error.strerror}.") from error
        yield named


def base_name(name: str) -> str:
    """Return a file's name without its folders, which are none of a server's business."""
    return "".join(c if c.isprintable() else "?" for c in PurePath(name).name) or "file"


@contextmanager
def _opened(source: Source) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        try:
            file = stack.enter_context(source[1]())
        except OSError as error:
            raise InputError(f"{error.strerror or error}.") from error
        yield file


def _named(error: InputError, source: Source) -> InputError:
    return type(error)(f"{base_name(source[0])}: {error}")


def _rewindable(source: Source, stack: ExitStack) -> IO[bytes]:
    try:
        file = stack.enter_context(_opened(source))
    except InputError as error:
        raise _named(error, source) from error
    # A wrapper such as gzip's can seek too, but would be sent with the wrong length.
    is_plain = isinstance(file, io.FileIO | io.BufferedReader | io.BufferedRandom)
    if is_plain and file.seekable() and not file.tell():
        return file
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(file, copy)
    copy.flush()
    return copy


def _zipped(sources: Sequence[Source], stack: ExitStack) -> IO[bytes]:
    packed = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    refusals: list[InputError] = []
    with zipfile.ZipFile(packed, "w") as archive:
        archive.comment = BUNDLE_COMMENT
        names = short_names([name for name, _ in sources])
        for number, (name, source) in enumerate(zip(names, sources, strict=True)):
            member = zipfile.ZipInfo(f"{number}/{name}")
            try:
                with _opened(source) as file, archive.open(member, "w", force_zip64=True) as target:
                    shutil.copyfileobj(file, target)
            except InputError as error:
                refusals.append(_named(error, source))
                archive.writestr(member, _rejected_record(error, name))
    if len(refusals) == len(sources):
        raise refusals[0]
    packed.flush()
    return packed


def _rejected_record(error: InputError, name: str) -> str:
    """Return the record of a source that cannot be opened. As in a local run, the others go on."""
    return Record.unscored(refused_file(error, name), 0, "rejected").model_dump_json()
