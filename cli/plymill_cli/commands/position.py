"""`plymill position`: the best lines of one position."""

import os
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from plymill.model.choices import MAX_DEPTH, MAX_LINES, MAX_NODES, MIN_NODES
from plymill_cli import options
from plymill_cli.output import (
    FORMAT_FLAG,
    OutputOption,
    check_output,
    choose_format,
)

PositionFormat = Literal["table", "json", "ndjson"]
FORMATS = get_args(PositionFormat)


def position(
    position: Annotated[
        list[str],
        typer.Argument(
            metavar="FEN",
            help="A FEN; a file of FENs or games, or - to read one; or a stored game's id.",
        ),
    ],
    ply: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="In a game: after N plies. By default, at its end."),
    ] = None,
    game: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="In a file: which game, from 1.")
    ] = None,
    chess960: Annotated[
        bool, typer.Option("--chess960", help="For a FEN that does not show it.")
    ] = False,
    lines: Annotated[
        int | None, typer.Option(min=1, max=MAX_LINES, metavar="N", help="By default, 3.")
    ] = None,
    depth: Annotated[
        int | None, typer.Option(min=1, max=MAX_DEPTH, metavar="N", help="By default, 20.")
    ] = None,
    nodes: Annotated[
        int | None,
        typer.Option(min=MIN_NODES, max=MAX_NODES, metavar="N", help="In place of a depth."),
    ] = None,
    format: Annotated[PositionFormat | None, FORMAT_FLAG] = None,
    output: OutputOption = None,
    syzygy: options.Syzygy = None,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    engine: options.EnginePath = None,
    data_dir: options.DataDir = None,
) -> None:
    """Show the best lines of one position, or of any ply of a game."""
    from plymill.model.position import DEFAULT_LINES, PositionRequest
    from plymill.settings import Settings, load
    from plymill_cli.position.job import report_on, write_report
    from plymill_cli.position.subject import subject_of

    settings = load(
        Settings, syzygy=syzygy, server=server, api_key=api_key, engine=engine, data_dir=data_dir
    )
    chosen, text = choose_format(format, output, FORMATS), " ".join(position)
    is_file = os.path.exists(text)  # noqa: PTH110 (never raises)
    check_output(output, [Path(text)] if is_file else [])
    subject = {"chess960": chess960} | subject_of(text, game)
    lines = lines or DEFAULT_LINES
    request = PositionRequest(**subject, ply=ply, lines=lines, depth=depth, nodes=nodes)
    write_report(report_on(request, settings), chosen, output)
