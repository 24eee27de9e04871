"""`plymill event`: a tournament's report."""

from pathlib import Path
from typing import Annotated, Any

import typer

from plymill.events.choices import EventFormat, Replace, System, TableName, Tiebreak
from plymill.model.text import printable
from plymill.ratings.fide import TimeControl
from plymill_cli import options
from plymill_cli.inputs import Files
from plymill_cli.output import OutputOption


def _rule(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="The event")


def _correction(help: str, metavar: str | None = "FILE") -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="Corrections")


def _screening(help: str, *flags: str, metavar: str | None = "FILE") -> Any:
    return typer.Option(*flags, help=help, metavar=metavar, rich_help_panel="Screening")


def event(
    files: Files,
    format: Annotated[
        EventFormat | None,
        typer.Option(
            "--format", "-f", help="By default a table, or what the output's name ends in."
        ),
    ] = None,
    output: OutputOption = None,
    table: Annotated[
        list[TableName] | None,
        typer.Option(metavar="NAME", help="Give only this table. It may be repeated."),
    ] = None,
    no_engine: Annotated[
        bool, typer.Option("--no-engine", help="Leave out all that needs a search.")
    ] = False,
    name: Annotated[str | None, _rule("By default, the commonest Event tag.", "TEXT")] = None,
    tiebreaks: Annotated[
        str | None, _rule(f"In order, with commas: {', '.join(Tiebreak)}.", "LIST")
    ] = None,
    system: Annotated[System | None, _rule("By default, as the pairings suggest.")] = None,
    time_control: Annotated[
        TimeControl | None, _rule("By default, as the tags or the name suggest.")
    ] = None,
    overrides: Annotated[
        Path | None, _correction("A CSV file of names, ratings, K, results and byes.")
    ] = None,
    starter: Annotated[Path | None, _correction("Write an overrides file to fill in.")] = None,
    compare: Annotated[
        Path | None, _correction("Tell what has changed since this JSON report.")
    ] = None,
    update: Annotated[
        str | None, _correction("Add the games to this event on the server.", "ID")
    ] = None,
    replace: Annotated[
        Replace,
        _correction(
            "With --update: what the games stand in place of. auto takes the games "
            "that their players had in that round.",
            None,
        ),
    ] = Replace.AUTO,
    screen: Annotated[
        bool, _screening("Screen for fair play, by default with quick.", "--screen", metavar=None)
    ] = False,
    screening_output: Annotated[
        Path | None, _screening("The chief arbiter's report. By default, NAME.screening.*.")
    ] = None,
    baseline: Annotated[Path | None, _screening("Your own, from `plymill baseline`.")] = None,
    preset: options.PresetOption = None,
    depth: options.Depth = None,
    nodes: options.Nodes = None,
    jobs: options.Jobs = None,
    cpus: options.Cpus = None,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    engine: options.EnginePath = None,
    data_dir: options.DataDir = None,
) -> None:
    """Check a tournament's games, and give its standings, rating changes and quality of play."""
    from plymill.events.rules import Rules, parse_tiebreaks
    from plymill.model.choices import PresetName
    from plymill.model.errors import InputError
    from plymill.planning.order import Order
    from plymill.settings import Settings, load
    from plymill_cli.event.job import EventJob
    from plymill_cli.event.output import EventOutput

    settings = load(
        Settings, server=server, api_key=api_key, engine=engine, cpus=cpus, data_dir=data_dir
    )
    if no_engine and (screen or preset or depth or nodes):
        raise InputError("--no-engine goes with none of --screen, --preset, --depth and --nodes.")
    if (baseline or screening_output) and not screen:
        raise InputError("--baseline and --screening-output go with --screen.")
    if update and not settings.server:
        raise InputError("--update goes with --server. Here, give all the files again.")
    if update and (no_engine or preset or depth or nodes):
        raise InputError("An event on a server is searched as it was when it was made.")
    if screen and not (preset or depth or nodes):
        preset = PresetName.QUICK
    job = EventJob.of(
        files,
        Rules(name and printable(name), parse_tiebreaks(tiebreaks or ""), system, time_control),
        None if no_engine else Order(preset=preset, depth=depth, nodes=nodes),
        screen=screen,
        overrides=overrides,
        baseline=baseline,
        compare=compare,
    )
    inputs = [*files, *filter(None, (overrides, baseline))]
    out = EventOutput(
        inputs,
        format,
        output,
        table or (),
        screen=screen,
        screening_output=screening_output,
        starter_output=starter,
        compared=compare,
    )
    if settings.server:
        from plymill_cli.event.remote import run_remotely

        raise typer.Exit(run_remotely(job, out, settings, update, replace))

    from plymill_cli.event.local import run_locally

    raise typer.Exit(run_locally(job, out, settings, jobs))
