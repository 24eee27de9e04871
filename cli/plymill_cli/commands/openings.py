"""`plymill openings`: deep evaluations that are searched once and used by every game."""

import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plymill.model.choices import MAX_DEPTH
from plymill.model.errors import InputError
from plymill.model.text import counted
from plymill_cli import options
from plymill_cli.inputs import STANDARD_INPUT, read_inputs
from plymill_cli.messages import SOME_FAILED, Outcome, say
from plymill_cli.options import number
from plymill_cli.output import STANDARD_OUTPUT, check_output, write_bytes, write_text
from plymill_cli.resources import open_backend, settings_of

if TYPE_CHECKING:
    from plymill.model.openings import SetSummary

CREDIT = "the OCN catalogue by Club d'Escacs Figueres (CC BY 4.0, github.com/escacsfigueres/ocn)"

app = typer.Typer(
    name="openings",
    help="Make, copy, list and remove sets of stored openings.",
    no_args_is_help=True,
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="What --openings calls the set.")]
Games = Annotated[
    list[Path] | None,
    options.files("Games whose commonest positions to take. By default, the named openings."),
]
Positions = Annotated[int, number("Take at most so many, the commonest first.", 1)]
MinGames = Annotated[int, number("Take from FILES what so many games reach.", 1)]
POSITIONS, MIN_GAMES = 10_000, 2


def _file(help: str) -> Any:
    help = f"{help} - is standard input."
    return typer.Argument(metavar="FILE", help=help, allow_dash=True, readable=False)


@app.command()
def build(
    context: typer.Context,
    name: Name,
    files: Games = None,
    depth: Annotated[int | None, number("By default, 20.", 1, MAX_DEPTH)] = None,
    lines: Annotated[int | None, number("For each position: up to 4, the default.")] = None,
    positions: Positions = POSITIONS,
    min_games: MinGames = MIN_GAMES,
    jobs: options.Jobs = None,
    cpus: options.Cpus = None,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    engine: options.EnginePath = None,
    data_dir: options.DataDir = None,
) -> None:
    """Search opening positions and store them. If stopped, the same command goes on."""
    from plymill.model.openings import MAX_LINES, BuildRequest, checked_name
    from plymill.model.position import DEFAULT_DEPTH
    from plymill_cli.progress import Meter

    checked_name(name)
    if lines is not None and not 1 <= lines <= MAX_LINES:
        raise InputError(f"A set has from 1 to {MAX_LINES} lines, not {lines}.")
    epds, status = _choose_positions(files, positions, min_games)
    request = BuildRequest(positions=epds, depth=depth or DEFAULT_DEPTH, lines=lines or MAX_LINES)
    meter = Meter("positions")
    with open_backend(context) as backend, meter.shown():
        summary = backend.build_openings(name, request, meter)
    _show([summary])
    raise typer.Exit(status)


@app.command("import")
def import_set(
    context: typer.Context,
    name: Name,
    source: Annotated[
        Path,
        _file("Lichess's lichess_db_eval.jsonl.zst, packed or not, or an exported set."),
    ],
    files: Games = None,
    min_depth: Annotated[
        int | None, number("Leave out what is shallower. By default, 20.", 1)
    ] = None,
    positions: Positions = POSITIONS,
    min_games: MinGames = MIN_GAMES,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    data_dir: options.DataDir = None,
) -> None:
    """Make a set from Lichess's published evaluations, or from an exported set, with no search."""
    from plymill.model.openings import checked_name
    from plymill.model.position import DEFAULT_DEPTH
    from plymill.planning.opening_file import set_in, starts_set
    from plymill_cli.opening_imports import InputFile, read_evaluations, store_import

    checked_name(name)
    if source == STANDARD_INPUT and STANDARD_INPUT in (files or ()):
        raise InputError("Standard input can hold the evaluations or the games, but not both.")
    with open_backend(context) as backend, closing(InputFile(source)) as file:
        if starts_set(file.content.head):
            if files or min_depth or (positions, min_games) != (POSITIONS, MIN_GAMES):
                raise InputError("An exported set is taken whole, so nothing can choose from it.")
            _show([backend.store_openings(name, set_in(file.content))])
            return
        # A wrong address or key must show now, and not after the whole file.
        old = next((each.contents for each in backend.list_openings() if each.name == name), None)
        epds, status = _choose_positions(files, positions, min_games)
        imported = read_evaluations(file, epds, min_depth or DEFAULT_DEPTH)
        _show([store_import(backend, name, imported, len(epds), old)])
    raise typer.Exit(SOME_FAILED if imported.is_cut_short or imported.faults else status)


@app.command()
def export(
    context: typer.Context,
    name: Name,
    output: options.Output = None,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    data_dir: options.DataDir = None,
) -> None:
    """Write a set to a file, which `import` and `upload` take."""
    if output in (None, STANDARD_OUTPUT) and sys.stdout.isatty():
        raise InputError(f"A set is not text. Name a file for it, as in -o {name}.set.")
    check_output(output, [])
    with open_backend(context) as backend:
        write_bytes([backend.export_openings(name)], output or STANDARD_OUTPUT)


@app.command()
def upload(
    context: typer.Context,
    name: Name,
    source: Annotated[
        Path | None, _file("An exported set. By default, this machine's set NAME.")
    ] = None,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    data_dir: options.DataDir = None,
) -> None:
    """Copy a set to a server, where it replaces any of yours with this name."""
    from plymill.local import openings
    from plymill.planning.opening_file import set_in
    from plymill_cli.opening_imports import InputFile

    settings = settings_of(context)
    if not settings.server:
        raise InputError("Name the server with --server.")
    if source is None:
        packed = openings.export(settings, name)
    else:
        with closing(InputFile(source)) as file:
            packed = set_in(file.content)
    with open_backend(context) as backend:
        _show([backend.store_openings(name, packed)])


def _choose_positions(
    files: list[Path] | None, limit: int, min_games: int
) -> tuple[list[str], int]:
    """Return the set's EPDs, and the exit status that the games in *files* give."""
    from plymill.model.openings import MAX_POSITIONS
    from plymill.planning.opening_positions import commonest, named_lines, played_lines

    if limit > MAX_POSITIONS:
        raise InputError(f"A set has at most {MAX_POSITIONS:,} positions.")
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
        say("There are no sets of openings. `plymill openings import` or `build` makes one.")
