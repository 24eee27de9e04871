"""Where results go, and in what format."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from plymill.model.choices import Format, ModelName
from plymill.model.errors import InputError, SetupError
from plymill_cli.endings import format_of
from plymill_cli.inputs import STANDARD_INPUT, paths_under
from plymill_cli.outcome import Outcome

if TYPE_CHECKING:
    from plymill.model.record import Report

STANDARD_OUTPUT = Path("-")

FORMAT_FLAG = typer.Option(
    "--format", "-f", help="By default a table, or what the output's name ends in."
)
FormatOption = Annotated[Format | None, FORMAT_FLAG]
OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
]
MovesOption = Annotated[
    bool, typer.Option("--moves", help="Give every move of every game, in CSV or a table.")
]
ModelOption = Annotated[ModelName, typer.Option("--model", help="How evaluations are scored.")]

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


def check_output(output: Path | None, inputs: Sequence[Path]) -> None:
    """Raise now, and not after hours of searching, if *output* cannot or must not be written."""
    if output is not None and output != STANDARD_OUTPUT:
        _refuse_overwrite(inputs, output)
        _refuse_unwritable(output)


def _refuse_overwrite(files: Sequence[Path], output: Path) -> None:
    """Raise if *output* is one of the inputs, under whatever name."""
    if not os.path.isfile(output):  # noqa: PTH113 (never raises)
        return
    inputs = [path for file in files if file != STANDARD_INPUT for path in paths_under(file)[0]]
    stats = [path.stat() for path in inputs]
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
    reports: "Iterable[Report]", format: Format, output: Path | None, *, per_move: bool = False
) -> int:
    """Write each report as it comes, and return the exit status."""
    from plymill.render.formats import render

    shows_faults = format != Format.PGN and not (format == Format.CSV and per_move)
    outcome = Outcome(names_faults=output is not None or not shows_faults)

    def counted() -> "Iterator[Report]":
        for report in reports:
            outcome.add(report.record)
            yield report

    write_text(render(started(counted()), format, per_move=per_move), output)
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
        return
    with _writing(output):
        # Unbuffered, so that each game is there at once and closing cannot fail.
        file = output.open("wb", buffering=0)
    with file:
        for chunk in chunks:
            data = memoryview(chunk.encode())
            with _writing(output):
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
