"""`plymill engine`: which Stockfish is in use, getting a faster one, and a cluster's pin."""

from typing import Annotated

import typer

from plymill.model.errors import SetupError
from plymill_cli.messages import say
from plymill_cli.options import DatabaseUrl, DataDir, EnginePath, flag
from plymill_cli.resources import open_ledger, settings_of

app = typer.Typer(
    name="engine", help="Show which engine is in use and its speed, or install a faster one."
)


@app.callback(invoke_without_command=True)
def show(context: typer.Context, engine: EnginePath = None, data_dir: DataDir = None) -> None:
    if context.invoked_subcommand:
        sources = (context.get_parameter_source(name) for name in context.params)
        if any(source and source.name == "COMMANDLINE" for source in sources):
            raise typer.BadParameter(f"Put options after `{context.invoked_subcommand}`.")
        return

    from plymill.engine.locate import find_engine
    from plymill.engine.speed import measure

    found = find_engine(settings_of(context))
    speed = measure(found.path)
    print(f"Engine     {found.identity.name}")
    print(f"Network    {found.identity.network or 'none'}")
    print(f"Path       {found.path}")
    print(f"Built for  {' '.join(speed.instruction_sets) or 'unknown'}")
    print(f"Speed      {speed.nodes_per_second:,} nodes a second on one core")
    if advice := _advice(found.identity.name, speed.instruction_sets):
        print(f"\n{advice}")


@app.command()
def install(
    context: typer.Context,
    data_dir: DataDir = None,
    mirror: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="A folder that holds the release's files, in place of GitHub's. "
            "The same checksum applies.",
        ),
    ] = None,
    timeout: Annotated[
        int, typer.Option(min=1, metavar="SECONDS", help="How long the server may take to answer.")
    ] = 30,
) -> None:
    """Download the official Stockfish, verify it, and put it in the data folder."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TransferSpeedColumn

    from plymill.engine import install as official
    from plymill.engine.locate import installed_path

    settings = settings_of(context)
    build = official.official_build()
    if build is None:
        raise SetupError(
            "There is no official Stockfish that plymill can use on this kind of machine. "
            "Install one with your package manager, or name one with --engine."
        )
    console = Console(stderr=True)
    columns = f"Stockfish {official.RELEASE}", BarColumn(), DownloadColumn(), TransferSpeedColumn()
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with bar:
        task = bar.add_task("", total=None)
        installed = official.install(
            build,
            mirror or official.RELEASE_URL,
            installed_path(settings),
            lambda done, total: bar.update(task, completed=done, total=total),
            answer_seconds=timeout,
        )
    print(f"Installed {installed.identity} as {installed.path}.")
    if settings.engine:
        print(f"Unset PLYMILL_ENGINE to use it: that names {settings.engine}.")


@app.command()
def pin(
    context: typer.Context,
    engine: EnginePath = None,
    unfinished: Annotated[
        bool,
        flag(
            "--unfinished",
            "Move unfinished batches to this engine too. Their games in flight start afresh.",
        ),
    ] = False,
    database_url: DatabaseUrl = None,
    data_dir: DataDir = None,
) -> None:
    """Have the cluster accept new work for this machine's engine.

    A batch keeps the engine that it was accepted for, and needs a worker with it until it is done.
    """
    from plymill.cluster.ledger import cluster
    from plymill.engine.locate import find_engine

    settings = settings_of(context)
    identity = find_engine(settings).identity
    with open_ledger(settings) as database:
        cluster.move_pin(database, identity)
        say(f"The cluster is pinned to {identity}.")
        if unfinished:
            moved = cluster.move_unfinished(database, identity)
            say(f"Unfinished batches that were moved to it: {moved:,}.")
        elif others := cluster.figures(database).engines - {str(identity)}:
            say(f"Keep a worker with {' and one with '.join(sorted(others))} for earlier batches.")


def _advice(name: str, built_for: tuple[str, ...]) -> str | None:
    from plymill.engine.install import RELEASE, official_build
    from plymill.engine.speed import unused_instruction_set
    from plymill.engine.uci import parse_release

    if official_build() is None:
        return None
    if unused := unused_instruction_set(built_for):
        return (
            f"A faster engine is to be had: this CPU has {unused}, which this build does not use.\n"
            f"`plymill engine install` fetches Stockfish {RELEASE}, which does."
        )
    if (parse_release(name) or RELEASE) < RELEASE:
        return f"A newer engine is to be had: `plymill engine install` fetches Stockfish {RELEASE}."
    return None
