"""`plymill baseline`: an organiser's own yardstick for screening."""

from typing import Annotated

import typer

from plymill.model.choices import Format
from plymill.ratings.fide import TimeControl
from plymill_cli.endings import format_of
from plymill_cli.inputs import Files, read_inputs
from plymill_cli.messages import say
from plymill_cli.outcome import Outcome
from plymill_cli.output import OutputOption, check_output, write_text


def baseline(
    files: Files,
    time_control: Annotated[
        TimeControl, typer.Option(help="That of the games.")
    ] = TimeControl.STANDARD,
    name: Annotated[
        str, typer.Option(metavar="TEXT", help="What reports call it.")
    ] = "your own events",
    output: OutputOption = None,
) -> None:
    """Fit a baseline for `event --screen` to the records that `analyse` made of earlier events."""
    from plymill.events.screening.tagged import baseline_of

    format_of(output, [Format.JSON])
    check_output(output, files)
    outcome = Outcome(names_faults=True)
    fitted = baseline_of(outcome.counting_games(read_inputs(files)), time_control, name)
    write_text([fitted.as_text()], output)
    sample, conditions = fitted.sample, fitted.conditions
    say(
        f"Fitted for {conditions.engine}, {conditions.preset} and {time_control} games, on "
        f"{sample.moves:,} moves by {sample.players:,} players rated {sample.lowest_rating} to "
        f"{sample.highest_rating}, from {sample.games:,} of the {outcome.games:,} games."
    )
    if sample.games < outcome.games:
        say("The rest are repeats, unrated, too short, or not searched as most were.")
    raise typer.Exit(outcome.finish())
