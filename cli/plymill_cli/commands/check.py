"""`plymill check`: read games, and say what is wrong with them."""

from typing import Annotated, Literal

import typer

from plymill.model.choices import Format
from plymill_cli.inputs import Files, Most, Since, read_inputs, with_bounds
from plymill_cli.outcome import SOME_FAILED, Outcome
from plymill_cli.output import (
    FORMAT_FLAG,
    OutputOption,
    check_output,
    choose_format,
    started,
    write_text,
)


def check(
    files: Files,
    format: Annotated[Literal["table", "ndjson", "json", "csv", "pgn"] | None, FORMAT_FLAG] = None,
    output: OutputOption = None,
    since: Since = None,
    most: Most = None,
) -> None:
    """Read games without analysing them, and report each one's faults."""
    from plymill.render.checked import render_checked

    files = with_bounds(files, since, most)
    check_output(output, files)
    chosen = choose_format(format, output, [each for each in Format if each != Format.HTML])
    outcome = Outcome(names_faults=output is not None or chosen == Format.PGN)
    games = outcome.counting_games(read_inputs(files))
    write_text(render_checked(started(games), chosen), output)
    # Finding that every game is bad is still a check done.
    raise typer.Exit(min(outcome.finish(), SOME_FAILED))
