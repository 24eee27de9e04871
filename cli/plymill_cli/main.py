"""The `plymill` command: its subcommands, and how it ends."""

import os
import signal
import sys

import typer

from plymill.errors import PlymillError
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
from plymill_cli.messages import complain
from plymill_cli.output import NOTHING_DONE, OutputClosedError

app = typer.Typer(
    help="Analyse chess games in bulk, on this machine or on a cluster.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (analyse.analyse, check.check, score.score, position.position, mcp.mcp):
    app.command(rich_help_panel="Games")(command)
app.command("analyze", hidden=True)(analyse.analyse)
for organising in (event.event, baseline.baseline, *ratings.COMMANDS):
    app.command(rich_help_panel="Events and ratings")(organising)
for role in (up.up, roles.serve, roles.aggregator, roles.worker, roles.flower):
    app.command(rich_help_panel="Cluster")(role)
app.command(rich_help_panel="Upkeep")(doctor.doctor)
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
