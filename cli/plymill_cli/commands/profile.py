"""`plymill profile`."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from plymill.model.choices import Format
from plymill.model.errors import InputError
from plymill_cli import options
from plymill_cli.inputs import with_bounds
from plymill_cli.messages import Outcome
from plymill_cli.options import flag, output_format
from plymill_cli.output import check_output, choose_format, write_text
from plymill_cli.resources import open_backend

if TYPE_CHECKING:
    from plymill.model.record import Record

ProfileFormat = Literal["table", "json", "html"]


def profile(
    context: typer.Context,
    files: options.Files,
    player: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Whose profile. By default, the NAME in lichess:NAME or the like."
        ),
    ] = None,
    since: options.Since = None,
    most: options.Most = None,
    preset: options.Preset = None,
    depth: options.Depth = None,
    no_engine: Annotated[
        bool, flag("--no-engine", "Use the evaluations in the games. They show no tactics.")
    ] = False,
    format: Annotated[ProfileFormat | None, output_format(get_args(ProfileFormat))] = None,
    output: options.Output = None,
    jobs: options.Jobs = None,
    cpus: options.Cpus = None,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    engine: options.EnginePath = None,
    data_dir: options.DataDir = None,
) -> None:
    """Show what a player keeps getting wrong, beside players of the same rating."""
    from plymill.planning.order import Order
    from plymill.players.profile import games_of, profile_of
    from plymill.render.html.offline import render_profile_file
    from plymill.render.html.profile import ProfileView
    from plymill.render.profile import profile_text
    from plymill.render.text import as_lines
    from plymill_cli.player_games import account_in, games_of_player, records_of

    if no_engine and (preset or depth):
        raise InputError("--no-engine goes with neither --preset nor --depth.")
    order = None if no_engine else Order(preset=preset, depth=depth)
    files = with_bounds(files, since, most)
    chosen = choose_format(format, output, get_args(ProfileFormat))
    check_output(output, files)
    if (wanted := account_in(files) if player is None else player) is None:
        raise InputError("Say whose profile it is, with --player NAME.")
    name, games = games_of_player(files, wanted)
    outcome = Outcome(names_faults=True)
    # Tactics are read from the engine's lines.
    records = records_of(games, order, lambda: open_backend(context), needs_lines=True)
    played = sorted(games_of(name, _counted(records, outcome)), key=lambda game: game.index)
    if not played:
        raise InputError("None of the player's games has a move that could be judged.")
    made = profile_of(name, played, left_out=len(games) - len(played))
    if chosen == Format.JSON:
        write_text(as_lines([made.model_dump_json()]), output)
    elif chosen == Format.HTML:
        write_text(render_profile_file(ProfileView(made)), output)
    else:
        write_text(profile_text(made), output)
    # A profile does not repeat its games' warnings.
    outcome.warned = 0
    raise typer.Exit(outcome.finish())


def _counted(records: "Iterable[Record]", outcome: Outcome) -> "Iterator[Record]":
    for record in records:
        outcome.add(record)
        yield record
