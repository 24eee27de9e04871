"""The `plymill` command: its subcommands, and how it ends."""

import os
import signal
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from plymill.model.errors import PlymillError
from plymill_cli.commands import (
    analyse,
    baseline,
    check,
    db,
    doctor,
    engine,
    event,
    keys,
    mcp,
    openings,
    pin,
    position,
    ratings,
    roles,
    score,
    up,
)
from plymill_cli.help import App
from plymill_cli.messages import complain
from plymill_cli.outcome import NOTHING_DONE
from plymill_cli.output import OutputClosedError

app = App("Analyse chess games in bulk, on this machine or on a cluster.")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"plymill {version('plymill')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "Games": (analyse.analyse, check.check, score.score, position.position, mcp.mcp),
    "Events and ratings": (event.event, baseline.baseline, *ratings.COMMANDS),
    "Cluster": (up.up, roles.serve, roles.aggregator, roles.worker, roles.flower),
    "Upkeep": (doctor.doctor,),
}
for panel, commands in PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
app.command("analyze", hidden=True)(analyse.analyse)
engine.app.command()(pin.pin)
groups = {"db": db.app, "engine": engine.app, "keys": keys.app, "openings": openings.app}
for name, group in groups.items():
    app.add_typer(group, name=name, rich_help_panel="Upkeep")


def main() -> None:
    try:
        app()
    except PlymillError as error:
        complain(str(error))
        sys.exit(NOTHING_DONE)
    except OutputClosedError:
        # Python would flush once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
