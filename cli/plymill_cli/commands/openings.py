"""`plymill openings`: deep evaluations that are searched once and used by every game."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plymill.model.choices import MAX_DEPTH
from plymill.model.errors import InputError
from plymill.model.text import counted
from plymill_cli import options
from plymill_cli.inputs import read_inputs
from plymill_cli.messages import Outcome, say
from plymill_cli.options import number
from plymill_cli.output import write_text
from plymill_cli.resources import open_backend

if TYPE_CHECKING:
    from plymill.model.openings import SetSummary

CREDIT = "the OCN catalogue by Club d'Escacs Figueres (CC BY 4.0, github.com/escacsfigueres/ocn)"

app = typer.Typer(
    name="openings", help="Build, list and remove sets of stored openings.", no_args_is_help=True
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="What --openings calls the set.")]


@app.command()
def build(
    context: typer.Context,
    name: Name,
    files: Annotated[
        list[Path] | None,
        options.files("Games whose commonest positions to take. By default, the named openings."),
    ] = None,
    depth: Annotated[int | None, number("By default, 20.", 1, MAX_DEPTH)] = None,
    lines: Annotated[int | None, number("For each position: up to 4, the default.")] = None,
    positions: Annotated[int, number("Take at most so many, the commonest first.", 1)] = 10_000,
    min_games: Annotated[int, number("Take from FILES what so many games reach.", 1)] = 2,
    jobs: options.Jobs = None,
    cpus: options.Cpus = None,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    engine: options.EnginePath = None,
    data_dir: options.DataDir = None,
) -> None:
    """Search opening positions and store them. If stopped, the same command goes on."""
    from plymill.model.openings import MAX_LINES, MAX_POSITIONS, BuildRequest, checked_name
    from plymill.model.position import DEFAULT_DEPTH
    from plymill_cli.progress import Meter

    checked_name(name)
    if lines is not None and not 1 <= lines <= MAX_LINES:
        raise InputError(f"A set has from 1 to {MAX_LINES} lines, not {lines}.")
    if positions > MAX_POSITIONS:
        raise InputError(f"A set has at most {MAX_POSITIONS:,} positions.")
    epds, status = _choose_positions(files, positions, min_games)
    request = BuildRequest(positions=epds, depth=depth or DEFAULT_DEPTH, lines=lines or MAX_LINES)
    meter = Meter("positions")
    with open_backend(context) as backend, meter.shown():
        summary = backend.build_openings(name, request, meter)
    _show([summary])
    raise typer.Exit(status)


def _choose_positions(
    files: list[Path] | None, limit: int, min_games: int
) -> tuple[list[str], int]:
    """Return the EPDs to search, and the exit status that the games in *files* give."""
    from plymill.planning.opening_positions import commonest, named_lines, played_lines

    outcome = Outcome(names_faults=True)
    if files:
        played = list(played_lines(outcome.counting_games(read_inputs(files))))
        positions, source = commonest(played, limit, min_games), counted(len(played), "game")
        if not positions:
            raise InputError(
                f"The input has {source} of standard chess from the usual start, and "
                f"--min-games is {min_games}."
            )
    else:
        positions, source = commonest(named_lines(), limit), CREDIT
    say(f"Taking {counted(len(positions), 'position')} from {source}.")
    return positions, outcome.finish()


@app.command("list")
def list_sets(
    context: typer.Context,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    data_dir: options.DataDir = None,
) -> None:
    """List the sets of this machine, or yours on a server."""
    with open_backend(context) as backend:
        _show(backend.list_openings())


@app.command()
def remove(
    context: typer.Context,
    name: Name,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    data_dir: options.DataDir = None,
) -> None:
    """Remove a set, and stop its build. Games that are under way with it are not affected."""
    with open_backend(context) as backend:
        backend.remove_openings(name)
    say(f"Removed the set {name}.")


def _show(summaries: "Sequence[SetSummary]") -> None:
    from plymill.render.openings import sets_table

    if summaries:
        write_text(sets_table(summaries), None)
    else:
        say("There are no sets of openings. `plymill openings build NAME` makes one.")
