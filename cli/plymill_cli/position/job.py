"""Searching a position here or on a server, and showing its report."""

from contextlib import closing
from pathlib import Path

from rich.console import Console

from plymill.model.choices import Format
from plymill.model.errors import EngineError
from plymill.model.position import PositionReport, PositionRequest
from plymill.render.json_text import as_lines
from plymill.render.position import position_sheet
from plymill.settings import Settings
from plymill_cli.output import STANDARD_OUTPUT, write_text
from plymill_cli.progress import StallNotice


def report_on(request: PositionRequest, settings: Settings) -> PositionReport:
    if not settings.server:
        from plymill.local.positions import analyse_position

        return analyse_position(request, settings)

    from plymill.client.connection import Connection
    from plymill.client.positions import request_position

    stall = StallNotice()
    with closing(Connection(settings.server, settings.api_key)) as connection:
        report = request_position(connection, request, lambda now: stall.update(now.stalled))
    if report.error:
        raise EngineError(report.error.message)
    return report


def write_report(report: PositionReport, format: Format, output: Path | None) -> None:
    if format == Format.TABLE:
        console = Console()
        colours = (
            output in (None, STANDARD_OUTPUT) and console.color_system and not console.no_color
        )
        write_text(position_sheet(report, colours=bool(colours)), output)
    else:
        write_text(as_lines([report.model_dump_json()]), output)
