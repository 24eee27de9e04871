"""`plymill check`: read games, and say what is wrong with them."""

from collections.abc import Iterator

import typer

from plymill.choices import Format
from plymill.errors import InputError
from plymill_cli.inputs import Files, Most, Since, read_inputs, with_bounds
from plymill_cli.output import (
    SOME_FAILED,
    FormatOption,
    Outcome,
    OutputOption,
    choose_format,
    refuse_overwrite,
    started,
    write_text,
)


def check(
    files: Files,
    format: FormatOption = None,
    output: OutputOption = None,
    since: Since = None,
    most: Most = None,
) -> None:
    """Read games without analysing them, and report each one's faults."""
    from plymill.games.game import Game
    from plymill.record import status_as_read
    from plymill.render.checked import render_checked

    files = with_bounds(files, since, most)
    refuse_overwrite(files, output)
    format = choose_format(format, output)
    if format == Format.HTML:
        raise InputError("HTML shows analysed games. Use `plymill analyse`, or another format.")
    outcome = Outcome(names_faults=output is not None or format == Format.PGN)

    def counted() -> Iterator[Game]:
        for index, game in enumerate(read_inputs(files)):
            outcome.add(index, game.tags, status_as_read(game), game.error)
            yield game

    write_text(render_checked(started(counted()), format), output)
    # Finding that every game is bad is still a check done.
    raise typer.Exit(min(outcome.finish(), SOME_FAILED))
