"""Where an event's reports go: the standings at once, the rest later, and the screening apart."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from plymill.errors import InputError, SetupError
from plymill.events.choices import EventFormat, TableName
from plymill.events.overrides import Override, write_overrides
from plymill.events.report import Change, EventReport
from plymill.events.starter import starter
from plymill.render.columns import counted, paragraph
from plymill.render.event.formats import check_tables, render_event
from plymill.render.event.games import soundness
from plymill.render.event.screening import render_screening, screened_json
from plymill.render.event.tables import OF_PLAY, SHALLOW_SEARCH, provenance, sheet_of, usual_tables
from plymill.render.event.text import as_text, changes_text, heading
from plymill.screening.report import Screening
from plymill_cli.messages import say
from plymill_cli.outcome import ALL_WELL, SOME_FAILED
from plymill_cli.output import STANDARD_OUTPUT, check_output, write_text

SUFFIXES = {f".{format}": format for format in EventFormat} | {".htm": EventFormat.HTML}


class EventOutput:
    def __init__(
        self,
        inputs: Sequence[Path],
        format: EventFormat | None,
        output: Path | None,
        tables: Sequence[TableName],
        screen: bool,
        screening_output: Path | None,
        starter_output: Path | None,
    ) -> None:
        """Refuse outputs that cannot work before anything is started for them."""
        self._file = None if output == STANDARD_OUTPUT else output
        self._format = format or _format_of(output, EventFormat.TABLE)
        self._tables = tables
        self._starter = starter_output
        self._apart = screening_output
        # A pipe or a device takes its text once.
        self._is_rewritable = bool(self._file and (self._file.is_file() or not self._file.exists()))
        if screen and self._format != EventFormat.JSON and self._file and self._is_rewritable:
            self._apart = self._apart or self._file.with_stem(f"{self._file.stem}.screening")
        #: The report whose standings are on standard output already.
        self._begun: EventReport | None = None
        self._check(inputs, screen)

    def _check(self, inputs: Sequence[Path], screen: bool) -> None:
        check_tables(self._format, self._tables)
        if self._format == EventFormat.ZIP and not (self._file and (self._apart or not screen)):
            raise InputError("The format zip needs a file. Give one with -o.")
        paths = [self._file or STANDARD_OUTPUT, *filter(None, (self._apart, self._starter))]
        if len(set(map(os.path.realpath, paths))) < len(paths):
            raise InputError("The report, the screening and the starter need a file each.")
        for path in paths:
            check_output(path, inputs)
        if self._starter and self._starter.is_file():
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
        elif screening and self._format == EventFormat.JSON:
            _write(screened_json(report, screening), self._file)
            say("The JSON holds the screening, and is for the chief arbiter alone.")
        else:
            _write(render_event(report, self._format, self._tables), self._file)
        if screening:
            self._give_apart(screening, report.name)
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

    def _give_apart(self, screening: Screening, name: str) -> None:
        if self._apart:
            format = _format_of(self._apart, EventFormat.TABLE)
            _write(render_screening(screening, name, format), self._apart)
            say(f"The screening, for the chief arbiter alone, is in {self._apart}.")
        elif self._format != EventFormat.JSON:
            # On standard error, so that it cannot land in a file with the public report.
            say("\n" + render_screening(screening, name, EventFormat.TABLE).decode())


def _format_of(path: Path | None, default: EventFormat) -> EventFormat:
    return SUFFIXES.get(path.suffix.lower(), default) if path else default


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
