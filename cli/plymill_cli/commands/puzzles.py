"""`plymill puzzles`."""

from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

from plymill.model.choices import Format
from plymill.model.text import counted
from plymill_cli import options
from plymill_cli.inputs import read_inputs, with_bounds
from plymill_cli.messages import Outcome, say
from plymill_cli.output import check_output, choose_format, write_text
from plymill_cli.resources import open_backend

if TYPE_CHECKING:
    from plymill.model.record import Record


def puzzles(
    context: typer.Context,
    files: options.Files,
    player: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only this player's errors. By default, everyone's."),
    ] = None,
    since: options.Since = None,
    most: options.Most = None,
    preset: options.Preset = None,
    format: options.OutputFormat = None,
    output: options.Output = None,
    jobs: options.Jobs = None,
    cpus: options.Cpus = None,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    engine: options.EnginePath = None,
    data_dir: options.DataDir = None,
) -> None:
    """Make puzzles from the errors in games. Games without evaluations are analysed first."""
    import chess

    from plymill.local.puzzles import find_puzzles
    from plymill.planning.order import Order
    from plymill.players.names import color_of
    from plymill.render.puzzles import fits_csv, render_puzzles
    from plymill_cli.player_games import account_in, games_of_player, records_of
    from plymill_cli.progress import Meter

    files, chosen = with_bounds(files, since, most), choose_format(format, output)
    check_output(output, files)
    if (wanted := account_in(files) if player is None else player) is None:
        name, games = None, dict(enumerate(read_inputs(files)))
    else:
        name, games = games_of_player(files, wanted)

    outcome, meter = Outcome(names_faults=True), Meter("candidates")

    def with_sides(record: "Record") -> "tuple[Record, list[chess.Color]]":
        outcome.add(record)
        own = (color for color in chess.COLORS if not name or color == color_of(name, record.tags))
        return record, list(own)

    with open_backend(context) as backend:
        # Scores will do to find the errors, as each candidate is searched anyway.
        order = Order(preset=preset)
        records = records_of(games, order, lambda: nullcontext(backend), needs_lines=False)
        confirmed = find_puzzles(backend, map(with_sides, records), meter)
        with meter.shown():
            found = sorted(confirmed, key=lambda puzzle: puzzle.index)
    if outcome.faults < outcome.games:
        write_text(render_puzzles(found, chosen), output)
        say(f"{counted(len(found), 'puzzle')} from {counted(len(games), 'game')}.")
    if chosen == Format.CSV and (unfit := sum(not fits_csv(each) for each in found)):
        say(f"Left out {unfit}: Lichess's columns cannot hold a first move or Chess960's castling.")
    # Puzzles do not repeat their games' warnings.
    outcome.warned = 0
    raise typer.Exit(outcome.finish())
