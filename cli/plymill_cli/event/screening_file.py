"""The screening's own file, which only its owner can read. The screening goes nowhere else."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from plymill.events.choices import EventFormat
from plymill.events.screening.report import Screening
from plymill.model.errors import InputError, SetupError
from plymill.reading.sources import SCREENING_MARK
from plymill.render.event.screening import render_screening
from plymill_cli.endings import ending_of, format_of
from plymill_cli.inputs import STANDARD_INPUT
from plymill_cli.output import STANDARD_OUTPUT, check_output

OWNER_ONLY = 0o600
# Standard output and standard error.
STREAMS = (1, 2)


def default_path(report: Path | None, first_input: Path, format: EventFormat) -> Path:
    """Return a name beside the *report*, or else one after the input, in the working folder."""
    ending = SCREENING_MARK + ending_of(format)
    if report and _is_own_file(report):
        return report.with_name(report.stem + ending)
    is_named = first_input != STANDARD_INPUT and os.path.lexists(first_input)
    return Path(((first_input.stem if is_named else "") or "event") + ending)


class ScreeningFile:
    def __init__(self, path: Path, inputs: Sequence[Path], others: Sequence[Path]) -> None:
        """Refuse a *path* that is not the screening's alone. *others* are the event's files."""
        self.path = path
        self._others = others
        self._format = format_of(path, list(EventFormat))
        self._refuse_shared()
        check_output(path, inputs)

    def write(self, screening: Screening, event_name: str) -> None:
        content = render_screening(screening, event_name, self._format)
        # Where a file system ignores case, two names show as one file only now that it exists.
        self._refuse_shared()
        try:
            with os.fdopen(os.open(self.path, os.O_WRONLY | os.O_CREAT, OWNER_ONLY), "wb") as file:
                # A file that was there has kept its mode.
                os.fchmod(file.fileno(), OWNER_ONLY)
                file.truncate()
                file.write(content)
        except OSError as error:
            raise SetupError(f"Cannot write to {self.path}: {error.strerror}.") from error

    def _refuse_shared(self) -> None:
        if not _is_own_file(self.path):
            raise InputError(
                "The screening needs a file of its own, and goes to no pipe, device or standard "
                "output. Name one with --screening-output."
            )
        if any(is_same_file(self.path, other) for other in self._others):
            raise InputError(f"The screening and a report need a file each, not both {self.path}.")


def is_same_file(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _is_own_file(path: Path) -> bool:
    """Say whether *path* is or will be a plain file, and none that a standard stream leads to."""
    if path == STANDARD_OUTPUT:
        return False
    try:
        found = path.stat()
    except OSError:
        return True
    for stream in STREAMS:
        with suppress(OSError):
            if os.path.samestat(found, os.fstat(stream)):
                return False
    return path.is_file()
