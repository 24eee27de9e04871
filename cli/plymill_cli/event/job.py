"""What an organiser asks of an event, with its small files read before any work begins."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from plymill.events.overrides import MAX_BYTES, Override, read_overrides
from plymill.events.report import EventReport
from plymill.events.rules import Rules
from plymill.events.screening.baseline import MAX_BASELINE_BYTES, Baseline, read_baseline
from plymill.model.errors import InputError
from plymill.planning.order import Order
from plymill.reading.text import decode

# Far above the report of the biggest event.
MAX_REPORT_BYTES = 256 << 20


@dataclass(frozen=True, slots=True)
class EventJob:
    files: list[Path]
    rules: Rules
    #: None leaves the engine out.
    order: Order | None
    screen: bool
    #: None where no file is given, so that a server keeps those that it has.
    overrides: list[Override] | None
    baseline: Baseline | None
    earlier: EventReport | None

    @classmethod
    def of(
        cls,
        files: list[Path],
        rules: Rules,
        order: Order | None,
        *,
        screen: bool,
        overrides: Path | None,
        baseline: Path | None,
        compare: Path | None,
    ) -> Self:
        return cls(
            files,
            rules,
            order,
            screen,
            read_overrides(_read(overrides, MAX_BYTES)) if overrides else None,
            read_baseline(_read(baseline, MAX_BASELINE_BYTES)) if baseline else None,
            _earlier_report(compare) if compare else None,
        )


def _read(path: Path, limit: int) -> bytes:
    """Return the file, or enough of it to show that it is past *limit*."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def _earlier_report(path: Path) -> EventReport:
    content = _read(path, MAX_REPORT_BYTES)
    try:
        return EventReport.model_validate_json("".join(decode([content], content)))
    except ValidationError as error:
        raise InputError(f"{path} is not what `plymill event --format json` writes.") from error
