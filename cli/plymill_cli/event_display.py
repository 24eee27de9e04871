"""The report of an event that is followed, given anew whenever it changes."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from plymill.events.choices import EventFormat, TableName
from plymill.events.difference import difference
from plymill.events.report import EventReport
from plymill.model.errors import SetupError
from plymill.render.event.formats import changes_text, render_event
from plymill_cli.messages import say
from plymill_cli.output import STANDARD_OUTPUT, write_bytes, write_text

# With this, a browser loads the file again by itself.
_REFRESH = b'<meta http-equiv="refresh" content="15">\n<title>'


@dataclass(slots=True)
class Display:
    format: EventFormat
    file: Path | None
    tables: Sequence[TableName]
    section: str | None
    #: The report that was last given.
    shown: EventReport | None = None

    def show(self, report: EventReport) -> None:
        report = report.only_section(self.section)
        before, self.shown = self.shown, report
        if before == report:
            return
        changes = difference(before, report) if before else []
        results = [each for each in changes if each.what in ("result", "added", "removed")]
        news = [each for each in results if each.subject == "game"]
        if news:
            say(changes_text(news).replace("What has changed", time.strftime("%H:%M:%S"), 1))
        if self.file and self.file != STANDARD_OUTPUT:
            self._rewrite(self.file, render_event(report, self.format, self.tables))
        elif news or not before:
            usual = TableName.TEAMS if report.teams else TableName.STANDINGS
            tables = self.tables or [usual] * (self.format == EventFormat.TABLE)
            write_text([render_event(report, self.format, tables).decode()], None)

    def _rewrite(self, file: Path, content: bytes) -> None:
        """Replace the file in one step, so that nobody reads half a report."""
        if self.format == EventFormat.HTML:
            content = content.replace(b"<title>", _REFRESH, 1)
        target = file.resolve()
        if target.exists() and not target.is_file():
            write_bytes([content], file)
            return
        draft = target.with_name(f".{target.name}.part")
        write_bytes([content], draft)
        try:
            draft.replace(target)
        except OSError as error:
            raise SetupError(f"Cannot write to {file}: {error.strerror}.") from error
