"""The `plymill` command: its subcommands, and how it ends."""

import os
import signal
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from plymill.model.errors import PlymillError
from plymill_cli import options
from plymill_cli.commands import (
    cluster,
    engine,
    events,
    games,
    ledger,
    openings,
    profile,
    puzzles,
    ratings,
    usage,
)
from plymill_cli.messages import NOTHING_DONE, say
from plymill_cli.output import OutputClosedError

app = typer.Typer(
    help="Analyse chess games in bulk, on this machine or on a cluster.",
    epilog="`plymill COMMAND --help` shows a command's options.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"plymill {version('plymill')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, options.flag("--version", "Show the version.", callback=_show_version)
    ] = False,
) -> None:
    pass


PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "Games": (
        games.analyse,
        games.check,
        games.score,
        games.position,
        profile.profile,
        puzzles.puzzles,
        games.mcp,
    ),
    "Events": (events.event, events.baseline),
    "Ratings": (ratings.elo, ratings.glicko, ratings.glicko2),
    "Cluster": (cluster.up, cluster.serve, cluster.aggregator, cluster.worker, cluster.flower),
    "Upkeep": (cluster.doctor, usage.usage, usage.allow),
}
for panel, commands in PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
app.command("analyze", hidden=True)(games.analyse)
for group in (ledger.db_app, engine.app, ledger.keys_app, openings.app):
    app.add_typer(group, rich_help_panel="Upkeep")


def main() -> None:
    try:
        app()
    except PlymillError as error:
        say(f"plymill: {error}")
        sys.exit(NOTHING_DONE)
    except OutputClosedError:
        # Python would flush once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
