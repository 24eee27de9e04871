"""Where an event's reports go: the standings at once, the rest later, and the screening apart."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from plymill.events.choices import EventFormat, TableName
from plymill.events.corrections import starter
from plymill.events.difference import difference
from plymill.events.overrides import Override
from plymill.events.report import EventReport
from plymill.events.screening.report import Screening
from plymill.model.errors import InputError, SetupError
from plymill.model.text import counted
from plymill.reading.sources import SCREENING_MARK
from plymill.render.event.formats import (
    as_text,
    changes_text,
    check_tables,
    heading,
    render_event,
    write_overrides,
)
from plymill.render.event.games import soundness
from plymill.render.event.screening import render_screening
from plymill.render.event.tables import (
    OF_PLAY,
    SHALLOW_SEARCH,
    provenance,
    table_of,
    tables_of,
    usual_tables,
)
from plymill.render.text import paragraph
from plymill_cli.inputs import STANDARD_INPUT
from plymill_cli.messages import ALL_WELL, SOME_FAILED, say
from plymill_cli.output import (
    STANDARD_OUTPUT,
    check_output,
    ending_of,
    format_of,
    write_bytes,
    write_text,
)

OWNER_ONLY = 0o600
# Standard output and standard error.
STREAMS = (1, 2)
TRF_ENDING = ".trf"


class EventOutput:
    def __init__(
        self,
        inputs: Sequence[Path],
        format: EventFormat | None,
        output: Path | None,
        tables: Sequence[TableName],
        *,
        screen: bool,
        screening_output: Path | None,
        starter_output: Path | None,
        compared: Path | None,
    ) -> None:
        """Refuse outputs that cannot work before anything is started for them."""
        self._file = None if output == STANDARD_OUTPUT else output
        self._format = event_format(output, format)
        self._tables = tables
        self._starter = starter_output
        # A pipe or a device takes its text once.
        self._is_rewritable = bool(self._file and (self._file.is_file() or not self._file.exists()))
        #: The report whose standings are on standard output already.
        self._begun: EventReport | None = None
        self._check(inputs)
        self._screening: ScreeningFile | None = None
        if screen:
            path = screening_output or _screening_path(self._file, inputs[0], self._format)
            others = [each for each in (self._file, starter_output, compared) if each]
            self._screening = ScreeningFile(path, inputs, others)

    def _check(self, inputs: Sequence[Path]) -> None:
        check_tables(self._format, self._tables)
        if self._format == EventFormat.ZIP and not self._file:
            raise InputError("The format zip needs a file. Give one with -o.")
        check_output(self._file, inputs)
        if not self._starter:
            return
        if _is_same_file(self._starter, self._file or STANDARD_OUTPUT):
            raise InputError("The report and the starter need a file each.")
        format_of(self._starter, [EventFormat.CSV])
        check_output(self._starter, inputs)
        if self._starter.is_file():
            raise InputError(f"{self._starter} exists, and may hold corrections. Choose another.")

    def begin(
        self, report: EventReport, overrides: Sequence[Override], earlier: EventReport | None
    ) -> None:
        """Give what does not wait for the engine."""
        if self._starter:
            write_text([write_overrides(starter(report, overrides))], self._starter)
        if report.search and report.search.pending:
            self._give_standings(report)
        if earlier:
            say(changes_text(difference(earlier, report)))

    def _give_standings(self, report: EventReport) -> None:
        if self._is_rewritable:
            self._write(report)
            say(f"{self._file} has the standings and ratings. The engine's figures will follow.")
        elif self._format == EventFormat.TABLE and not self._file:
            self._begun = report
            early = [name for name in self._chosen(report) if name not in OF_PLAY]
            write_text([heading(report), *_text(report, early)], None)
        else:
            names = [TableName.TEAMS] * bool(report.teams) + [TableName.STANDINGS]
            say("".join(_text(report, names)))

    def finish(self, report: EventReport, screening: Screening | None) -> int:
        """Give the whole report, and return the exit status."""
        if self._begun:
            write_text(self._rest(report, self._begun), None)
        else:
            self._write(report)
        if screening and self._screening:
            self._screening.write(screening, report.name)
            say(f"The screening, for the chief arbiter alone, is in {self._screening.path}.")
        errors = sum(fault.severity == "error" for fault in report.faults)
        is_on_screen = self._format == EventFormat.TABLE and not self._file
        if self._file:
            say(f"Wrote {self._file}. {soundness(report)}")
        elif errors and not (is_on_screen and TableName.FAULTS in self._chosen(report)):
            say(f"The data has {counted(errors, 'error')}, which the table of faults lists.")
        if report.search and report.search.is_shallow:
            say(SHALLOW_SEARCH)
        has_bad_games = any(
            game.is_rejected or game.status in ("failed", "cancelled") for game in report.games
        )
        return SOME_FAILED if errors or has_bad_games else ALL_WELL

    def _write(self, report: EventReport) -> None:
        content = render_event(report, self._format, self._tables)
        if self._file:
            write_bytes([content], self._file)
        else:
            write_text([content.decode()], None)

    def _rest(self, report: EventReport, begun: EventReport) -> list[str]:
        chosen, known = self._chosen(report), set(begun.faults)
        late = report.model_copy(
            update={"faults": tuple(fault for fault in report.faults if fault not in known)}
        )
        again = [TableName.FAULTS] * bool(late.faults and TableName.FAULTS in chosen)
        of_play = [name for name in chosen if name in OF_PLAY]
        lead = f"The search found these too. In all: {soundness(report).lower()}"
        faults = as_text(replace(table_of(late, name, "terminal"), lead=lead) for name in again)
        return [*faults, *_text(report, of_play), "\n", paragraph(provenance(report))]

    def _chosen(self, report: EventReport) -> Sequence[TableName]:
        return self._tables or usual_tables(report, "terminal")


def event_format(output: Path | None, given: EventFormat | None) -> EventFormat:
    """As `format_of`, which knows no TRF, since only an event can be one."""
    if output and output.suffix.lower() == TRF_ENDING:
        given = given or EventFormat.TRF
    return format_of(output, [each for each in EventFormat if each != EventFormat.TRF], given)


def _text(report: EventReport, names: Sequence[TableName]) -> list[str]:
    return list(as_text(table for name in names for table in tables_of(report, name, "terminal")))


class ScreeningFile:
    """A file that only its owner can read. The screening goes nowhere else."""

    def __init__(self, path: Path, inputs: Sequence[Path], others: Sequence[Path]) -> None:
        """Refuse a *path* that is not the screening's alone. *others* are the event's files."""
        self.path = path
        self._others = others
        self._format = event_format(path, None)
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
        if any(_is_same_file(self.path, other) for other in self._others):
            raise InputError(f"The screening and a report need a file each, not both {self.path}.")


def _screening_path(report: Path | None, first_input: Path, format: EventFormat) -> Path:
    """Return a name beside the *report*, or else one after the input, in the working folder."""
    ending = SCREENING_MARK + ending_of(format)
    if report and _is_own_file(report):
        return report.with_name(report.stem + ending)
    is_named = first_input != STANDARD_INPUT and os.path.lexists(first_input)
    return Path(((first_input.stem if is_named else "") or "event") + ending)


def _is_same_file(one: Path, other: Path) -> bool:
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
