"""`plymill openings`: deep evaluations that are searched once and used by every game."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from plymill.model.choices import MAX_DEPTH
from plymill_cli import options
from plymill_cli.help import App
from plymill_cli.messages import say

app = App("Build, list and remove sets of stored openings.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="What --openings calls the set.")]


@app.command()
def build(
    name: Name,
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILES...]",
            help="Games whose commonest positions to take. By default, the named openings.",
            allow_dash=True,
            readable=False,
        ),
    ] = None,
    depth: Annotated[
        int | None, typer.Option(min=1, max=MAX_DEPTH, metavar="N", help="By default, 20.")
    ] = None,
    lines: Annotated[
        int | None, typer.Option(metavar="N", help="For each position: up to 4, the default.")
    ] = None,
    positions: Annotated[
        int, typer.Option(min=1, metavar="N", help="Take at most so many, the commonest first.")
    ] = 10_000,
    min_games: Annotated[
        int, typer.Option(min=1, metavar="N", help="Take from FILES what so many games reach.")
    ] = 2,
    jobs: options.Jobs = None,
    cpus: options.Cpus = None,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    engine: options.EnginePath = None,
    data_dir: options.DataDir = None,
) -> None:
    """Search opening positions and store them. If stopped, the same command goes on."""
    from plymill.engine.cpus import place
    from plymill.model.openings import checked_name
    from plymill.settings import Settings, load
    from plymill_cli import opening_builds

    settings = load(
        Settings, server=server, api_key=api_key, engine=engine, cpus=cpus, data_dir=data_dir
    )
    checked_name(name)
    request, status = opening_builds.request_for(files, positions, min_games, depth, lines)
    if settings.server:
        summary = opening_builds.build_remotely(settings.server, settings.api_key, name, request)
    else:
        summary = opening_builds.build_locally(settings, name, request, place(jobs, settings.cpus))
    opening_builds.show([summary])
    raise typer.Exit(status)


@app.command("list")
def list_sets(
    server: options.Server = None, api_key: options.ApiKey = None, data_dir: options.DataDir = None
) -> None:
    """List the sets of this machine, or yours on a server."""
    from plymill.client import openings as remote
    from plymill.client.connection import Connection
    from plymill.local import openings as local
    from plymill.settings import Settings, load
    from plymill_cli.opening_builds import show

    settings = load(Settings, server=server, api_key=api_key, data_dir=data_dir)
    if settings.server:
        with closing(Connection(settings.server, settings.api_key)) as connection:
            show(remote.summaries(connection))
    else:
        show(local.summaries(settings))


@app.command()
def remove(
    name: Name,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    data_dir: options.DataDir = None,
) -> None:
    """Remove a set, and stop its build. Games that are under way with it are not affected."""
    from plymill.client import openings as remote
    from plymill.client.connection import Connection
    from plymill.local import openings as local
    from plymill.settings import Settings, load

    settings = load(Settings, server=server, api_key=api_key, data_dir=data_dir)
    if settings.server:
        with closing(Connection(settings.server, settings.api_key)) as connection:
            remote.remove(connection, name)
    else:
        local.remove(settings, name)
    say(f"Removed the set {name}.")
