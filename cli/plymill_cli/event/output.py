"""Where an event's reports go: the standings at once, the rest later, and the screening apart."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from plymill.events.choices import EventFormat, TableName
from plymill.events.overrides import Override
from plymill.events.report import Change, EventReport
from plymill.events.screening.report import Screening
from plymill.events.starter import starter
from plymill.model.errors import InputError, SetupError
from plymill.model.text import counted
from plymill.render.columns import paragraph
from plymill.render.event.formats import check_tables, render_event, write_overrides
from plymill.render.event.games import soundness
from plymill.render.event.tables import OF_PLAY, SHALLOW_SEARCH, provenance, sheet_of, usual_tables
from plymill.render.event.text import as_text, changes_text, heading
from plymill_cli.endings import format_of
from plymill_cli.event.screening_file import ScreeningFile, default_path, is_same_file
from plymill_cli.messages import say
from plymill_cli.outcome import ALL_WELL, SOME_FAILED
from plymill_cli.output import STANDARD_OUTPUT, check_output, write_text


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
        self._format = format_of(output, list(EventFormat), format)
        self._tables = tables
        self._starter = starter_output
        # A pipe or a device takes its text once.
        self._is_rewritable = bool(self._file and (self._file.is_file() or not self._file.exists()))
        #: The report whose standings are on standard output already.
        self._begun: EventReport | None = None
        self._check(inputs)
        self._screening: ScreeningFile | None = None
        if screen:
            path = screening_output or default_path(self._file, inputs[0], self._format)
            others = [each for each in (self._file, starter_output, compared) if each]
            self._screening = ScreeningFile(path, inputs, others)

    def _check(self, inputs: Sequence[Path]) -> None:
        check_tables(self._format, self._tables)
        if self._format == EventFormat.ZIP and not self._file:
            raise InputError("The format zip needs a file. Give one with -o.")
        check_output(self._file, inputs)
        if not self._starter:
            return
        if is_same_file(self._starter, self._file or STANDARD_OUTPUT):
            raise InputError("The report and the starter need a file each.")
        format_of(self._starter, [EventFormat.CSV])
        check_output(self._starter, inputs)
        if self._starter.is_file():
            raise InputError(f"{self._starter} exists, and may hold corrections. Choose another.")

    def begin(self, report: EventReport, overrides: Sequence[Override]) -> None:
        """Give what does not wait for the engine."""
        if self._starter:
            write_text([write_overrides(starter(report, overrides))], self._starter)
        if not (report.search and report.search.pending):
            return
        if self._is_rewritable:
            _write(render_event(report, self._format, self._tables), self._file)
            say(f"{self._file} has the standings and ratings. The engine's figures will follow.")
        elif self._format == EventFormat.TABLE and not self._file:
            self._begun = report
            early = [name for name in self._chosen(report) if name not in OF_PLAY]
            write_text([heading(report), *_text(report, early)], None)
        else:
            say(
                "".join(
                    _text(report, [TableName.TEAMS] * bool(report.teams) + [TableName.STANDINGS])
                )
            )

    def changes(self, changes: Sequence[Change]) -> None:
        say(changes_text(changes))

    def finish(self, report: EventReport, screening: Screening | None) -> int:
        """Give the whole report, and return the exit status."""
        if self._begun:
            write_text(self._rest(report, self._begun), None)
        else:
            _write(render_event(report, self._format, self._tables), self._file)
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
        return SOME_FAILED if has_bad_games else ALL_WELL

    def _rest(self, report: EventReport, begun: EventReport) -> list[str]:
        chosen, known = self._chosen(report), set(begun.faults)
        late = report.model_copy(
            update={"faults": tuple(fault for fault in report.faults if fault not in known)}
        )
        again = [TableName.FAULTS] * bool(late.faults and TableName.FAULTS in chosen)
        of_play = [name for name in chosen if name in OF_PLAY]
        lead = f"The search found these too. In all: {soundness(report).lower()}"
        faults = as_text(replace(sheet_of(late, name, "terminal"), lead=lead) for name in again)
        return [*faults, *_text(report, of_play), "\n", paragraph(provenance(report))]

    def _chosen(self, report: EventReport) -> Sequence[TableName]:
        return self._tables or usual_tables(report, "terminal")


def _text(report: EventReport, names: Sequence[TableName]) -> list[str]:
    return list(as_text(sheet_of(report, name, "terminal") for name in names))


def _write(content: bytes, path: Path | None) -> None:
    if path is None or path == STANDARD_OUTPUT:
        write_text([content.decode()], None)
        return
    try:
        path.write_bytes(content)
    except OSError as error:
        raise SetupError(f"Cannot write to {path}: {error.strerror}.") from error
