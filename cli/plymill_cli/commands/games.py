"""`plymill analyse`, `check`, `score`, `position` and `mcp`."""

import os
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from plymill.model.choices import (
    DEFAULT_MODEL,
    MAX_DEPTH,
    MAX_LINES,
    MAX_NODES,
    MIN_NODES,
    Format,
    PresetName,
)
from plymill.model.errors import SetupError
from plymill.wording.language import DEFAULT_LANGUAGE
from plymill_cli import options
from plymill_cli.inputs import open_sources, read_inputs, with_bounds
from plymill_cli.messages import SOME_FAILED, Outcome
from plymill_cli.options import choice, flag, number, output_format
from plymill_cli.output import (
    STANDARD_OUTPUT,
    check_output,
    choose_format,
    started,
    write_reports,
    write_text,
)
from plymill_cli.resources import open_backend

if TYPE_CHECKING:
    from plymill.local.protocol import Backend
    from plymill.planning.order import Order

CheckFormat = Literal["table", "ndjson", "json", "csv", "pgn"]
PositionFormat = Literal["table", "json", "ndjson"]
MCP_MODULES = ("mcp", "resvg_py")


def analyse(
    context: typer.Context,
    files: options.Files,
    since: options.Since = None,
    most: options.Most = None,
    preset: options.Preset = None,
    depth: options.Depth = None,
    nodes: options.Nodes = None,
    lines: Annotated[int | None, number("With --depth or --nodes: how many.")] = None,
    openings: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Take opening evaluations from this stored set."),
    ] = None,
    model: options.Model = DEFAULT_MODEL,
    rating_scale: options.Scale = None,
    format: options.OutputFormat = None,
    output: options.Output = None,
    moves: options.Moves = False,
    language: options.Language = DEFAULT_LANGUAGE,
    jobs: options.Jobs = None,
    cpus: options.Cpus = None,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    engine: options.EnginePath = None,
    data_dir: options.DataDir = None,
) -> None:
    """Search games with Stockfish and score them, on this machine or on a cluster."""
    from plymill.planning.order import Order

    order = Order(
        preset=preset,
        depth=depth,
        nodes=nodes,
        lines=lines,
        openings=openings,
        model=model,
        rating_scale=rating_scale,
    )
    files, chosen = with_bounds(files, since, most), choose_format(format, output)
    check_output(output, files)
    with open_backend(context) as backend:
        raise typer.Exit(
            write_analysis(backend, files, order, chosen, output, per_move=moves, language=language)
        )


def write_analysis(
    backend: "Backend",
    files: list[Path],
    order: "Order",
    format: Format,
    output: Path | None,
    *,
    per_move: bool = False,
    language: str = DEFAULT_LANGUAGE,
) -> int:
    """Return the exit status."""
    from plymill_cli.progress import Meter

    meter = Meter()
    with backend.analyse(open_sources(files), str(files[0]), order, meter) as run, meter.shown():
        if format == Format.PGN and run.download_pgn:
            outcome = Outcome(names_faults=True)
            for report in run.reports:
                outcome.add(report.record)
            write_text(run.download_pgn(language), output)
            return outcome.finish()
        return write_reports(run.reports, format, output, per_move=per_move, language=language)


def check(
    files: options.Files,
    format: Annotated[CheckFormat | None, output_format(get_args(CheckFormat))] = None,
    output: options.Output = None,
    since: options.Since = None,
    most: options.Most = None,
) -> None:
    """Read games without analysing them, and report each one's faults."""
    from plymill.render.checked import render_checked

    files = with_bounds(files, since, most)
    check_output(output, files)
    chosen = choose_format(format, output, get_args(CheckFormat))
    outcome = Outcome(names_faults=output is not None or chosen == Format.PGN)
    games = outcome.counting_games(read_inputs(files))
    write_text(render_checked(started(games), chosen), output)
    # Finding that every game is bad is still a check done.
    raise typer.Exit(min(outcome.finish(), SOME_FAILED))


def score(
    files: options.Files,
    since: options.Since = None,
    most: options.Most = None,
    model: options.Model = DEFAULT_MODEL,
    rating_scale: options.Scale = None,
    format: options.OutputFormat = None,
    output: options.Output = None,
    moves: options.Moves = False,
    language: options.Language = DEFAULT_LANGUAGE,
) -> None:
    """Score games that already carry evaluations, without an engine."""
    from plymill.model.record import Report
    from plymill.scoring.score import score_as_read

    files, chosen = with_bounds(files, since, most), choose_format(format, output)
    check_output(output, files)
    reports = (
        Report(score_as_read(game.on_scale(rating_scale), index, model), game.annotations)
        for index, game in enumerate(read_inputs(files))
    )
    raise typer.Exit(write_reports(reports, chosen, output, per_move=moves, language=language))


def position(
    context: typer.Context,
    position: Annotated[
        list[str],
        typer.Argument(
            metavar="FEN",
            help="A FEN; a file of FENs or games, or - to read one; or a stored game's id.",
        ),
    ],
    ply: Annotated[
        int | None, number("In a game: after N plies. By default, at its end.", 0)
    ] = None,
    game: Annotated[int | None, number("In a file: which game, from 1.", 1)] = None,
    chess960: Annotated[bool, flag("--chess960", "For a FEN that does not show it.")] = False,
    lines: Annotated[int | None, number("By default, 3.", 1, MAX_LINES)] = None,
    depth: Annotated[int | None, number("By default, 20.", 1, MAX_DEPTH)] = None,
    nodes: Annotated[int | None, number("In place of a depth.", MIN_NODES, MAX_NODES)] = None,
    format: Annotated[PositionFormat | None, output_format(get_args(PositionFormat))] = None,
    output: options.Output = None,
    syzygy: options.Syzygy = None,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    engine: options.EnginePath = None,
    data_dir: options.DataDir = None,
) -> None:
    """Show the best lines of one position, or of any ply of a game."""
    from rich.console import Console

    from plymill.model.position import DEFAULT_LINES, PositionRequest
    from plymill.render.position import position_text
    from plymill.render.text import as_lines
    from plymill_cli.position_input import position_fields
    from plymill_cli.progress import Meter

    chosen, text = choose_format(format, output, get_args(PositionFormat)), " ".join(position)
    is_file = os.path.exists(text)  # noqa: PTH110 (never raises)
    check_output(output, [Path(text)] if is_file else [])
    fields = {"chess960": chess960} | position_fields(text, game)
    lines = lines or DEFAULT_LINES
    request = PositionRequest(**fields, ply=ply, lines=lines, depth=depth, nodes=nodes)
    with open_backend(context) as backend:
        report = backend.position(request, Meter())
    if chosen == Format.TABLE:
        console, is_shown = Console(), output in (None, STANDARD_OUTPUT)
        colours = bool(is_shown and console.color_system and not console.no_color)
        write_text(position_text(report, colours=colours), output)
    else:
        write_text(as_lines([report.model_dump_json()]), output)


def mcp(
    context: typer.Context,
    preset: Annotated[
        PresetName | None,
        choice(PresetName, "How hard to search: by default a game standard, a player quick."),
    ] = None,
    depth: Annotated[int | None, number("Search games to this depth instead.")] = None,
    rating_scale: options.Scale = None,
    jobs: options.Jobs = None,
    cpus: options.Cpus = None,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    engine: options.EnginePath = None,
    syzygy: options.Syzygy = None,
    data_dir: options.DataDir = None,
) -> None:
    """Let an assistant review games and positions, by the Model Context Protocol."""
    if not all(map(find_spec, MCP_MODULES)):
        raise SetupError("This command needs the extra `mcp`. In a checkout: pip install '.[mcp]'.")
    from plymill.planning.order import Order
    from plymill_cli.assistant.server import PATIENCE_SECONDS, Tools, build_server

    for_game = Order(preset=preset, depth=depth, rating_scale=rating_scale)
    for_player = for_game if preset or depth else replace(for_game, preset=PresetName.QUICK)
    with open_backend(context, patience=PATIENCE_SECONDS) as backend:
        build_server(Tools(backend, for_game, for_player)).run()
