"""Where results go, and in what format."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from plymill.model.choices import Format
from plymill.model.errors import InputError, SetupError
from plymill.wording.language import DEFAULT_LANGUAGE
from plymill_cli.inputs import STANDARD_INPUT
from plymill_cli.messages import Outcome, say

if TYPE_CHECKING:
    from plymill.model.record import Report

STANDARD_OUTPUT = Path("-")

#: A format's usual ending comes before its others.
FORMATS = {
    ".txt": "table",
    ".ndjson": "ndjson",
    ".jsonl": "ndjson",
    ".json": "json",
    ".csv": "csv",
    ".pgn": "pgn",
    ".html": "html",
    ".htm": "html",
    ".zip": "zip",
}
# Endings of binary formats, whose programs would call a text file damaged.
# Each has the format of ours that comes closest, and advice for the user.
BINARY = {
    ".pdf": ("html", "Write an .html file, and print that from a browser."),
    ".docx": ("html", "Write an .html file, which a word processor opens."),
    **dict.fromkeys(
        (".xlsx", ".xls", ".ods"), ("csv", "Write a .csv file, which a spreadsheet opens.")
    ),
    **dict.fromkeys(
        (".gz", ".bz2", ".zst", ".xz", ".zip"), (None, "Pipe the output to the program that packs.")
    ),
}

Name = TypeVar("Name", bound=str)
Item = TypeVar("Item")


class OutputClosedError(Exception):
    """The reader has gone, as `head` does. Typer would turn the OSError into status 1."""


def choose_format(
    format: str | None, output: Path | None, formats: Iterable[str] = Format
) -> Format:
    """Return the one of a command's *formats* that `--format` or else the output's name gives."""
    # A name with no ending gets a table.
    offered = sorted(formats, key=lambda name: name != Format.TABLE)
    return Format(format_of(output, offered, format))


def format_of(path: Path | None, formats: Sequence[Name], given: Name | None = None) -> Name:
    """Return the format *given*, or else the one of *formats* that the name ends in.

    A name with no ending gets the first. Raise `InputError` for an ending that names none.
    """
    ending = path.suffix.lower() if path else ""
    named = next((format for format in formats if format == FORMATS.get(ending)), None)
    if not ending:
        return given or formats[0]
    if given and ending in BINARY and named and given != named:
        raise InputError(f"{path} cannot hold {given}. Give it the ending {ending_of(given)}.")
    if given and (named or ending not in BINARY):
        # Any text may be a .txt, and many call JSON lines .json.
        meant = FORMATS.get(ending, given)
        if meant not in (given, "table") and {meant, given} != {"json", "ndjson"}:
            say(f"Despite its ending, {path} is written as {given}, as --format says.")
        return given
    if named:
        return named
    raise _refusal(path, ending, formats)


def ending_of(format: str) -> str:
    return next(ending for ending, named in FORMATS.items() if named == format)


def _refusal(path: Path | None, ending: str, formats: Sequence[str]) -> InputError:
    *others, last = map(ending_of, formats)
    choices = f"{', '.join(others)} or {last}" if others else last
    closest, remedy = BINARY.get(ending, (None, ""))
    remedy = remedy if closest in (None, *formats) else ""
    return InputError(
        f"{path} cannot be a {ending} file. End its name in {choices}. {remedy}".rstrip()
    )


def check_output(output: Path | None, inputs: Sequence[Path]) -> None:
    """Raise now, and not after hours of searching, if *output* cannot or must not be written."""
    if output is not None and output != STANDARD_OUTPUT:
        _refuse_overwrite(inputs, output)
        _refuse_unwritable(output)


def _refuse_overwrite(files: Sequence[Path], output: Path) -> None:
    """Raise if *output* is one of the inputs, under whatever name."""
    from plymill.reading.sources import address_of, files_under

    if not os.path.isfile(output):  # noqa: PTH113 (never raises)
        return
    named = [file for file in files if file != STANDARD_INPUT and not address_of(file)]
    stats = [path.stat() for file in named for path in files_under(file)[0]]
    if STANDARD_INPUT in files:
        with suppress(OSError):
            stats.append(os.fstat(sys.stdin.fileno()))
    if any(os.path.samestat(stat, output.stat()) for stat in stats):
        raise InputError(f"{output} is also an input, and would be lost. Choose another output.")


def _refuse_unwritable(output: Path) -> None:
    place = output if os.path.exists(output) else output.parent  # noqa: PTH110 (never raises)
    if not os.access(place, os.W_OK) or (place == output) == place.is_dir():
        raise SetupError(f"Cannot write to {output}. Check its folder, and your rights there.")


def write_reports(
    reports: "Iterable[Report]",
    format: Format,
    output: Path | None,
    *,
    per_move: bool = False,
    language: str = DEFAULT_LANGUAGE,
) -> int:
    """Write each report as it comes, and return the exit status."""
    from plymill.render.formats import render

    shows_faults = format != Format.PGN and not (format == Format.CSV and per_move)
    outcome = Outcome(names_faults=output is not None or not shows_faults)

    def counted() -> "Iterator[Report]":
        for report in reports:
            outcome.add(report.record)
            yield report

    write_text(render(started(counted()), format, per_move=per_move, language=language), output)
    return outcome.finish()


def started(items: Iterator[Item]) -> Iterator[Item]:
    """Fetch the first item now, so that a refused input leaves the output untouched."""
    return chain(list(islice(items, 1)), items)


def write_text(chunks: Iterable[str], output: Path | None) -> None:
    if output is None or output == STANDARD_OUTPUT:
        # Results are UTF-8 whatever the locale.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        for chunk in chunks:
            # Looked up each time, since a progress bar may redirect it.
            with _writing("standard output"):
                sys.stdout.write(chunk)
                sys.stdout.flush()
    else:
        write_bytes(map(str.encode, chunks), output)


def write_bytes(chunks: Iterable[bytes], output: Path) -> None:
    is_piped = output == STANDARD_OUTPUT
    place = "standard output" if is_piped else output
    with _writing(place):
        # Unbuffered, so that each game is there at once and closing cannot fail.
        file = io.FileIO(sys.stdout.fileno() if is_piped else output, "w", closefd=not is_piped)
    with file:
        for chunk in chunks:
            data = memoryview(chunk)
            with _writing(place):
                while data:
                    data = data[file.write(data) :]


@contextmanager
def _writing(place: Path | str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise OutputClosedError from None
    except OSError as error:
        raise SetupError(f"Cannot write to {place}: {error.strerror}.") from error
