"""`plymill baseline`: an organiser's own yardstick for screening."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from plymill.ratings.fide import TimeControl
from plymill_cli.inputs import Files, read_inputs
from plymill_cli.messages import say
from plymill_cli.output import (
    Outcome,
    OutputOption,
    refuse_overwrite,
    refuse_unwritable,
    write_text,
)

if TYPE_CHECKING:
    from plymill.games.game import Game


def baseline(
    files: Files,
    time_control: Annotated[
        TimeControl, typer.Option(help="That of the games.")
    ] = TimeControl.STANDARD,
    name: Annotated[str, typer.Option(help="What reports call it.")] = "your own events",
    output: OutputOption = None,
) -> None:
    """Fit a baseline for `event --screen` to the records that `analyse` made of earlier events."""
    from plymill.record import status_as_read
    from plymill.screening.tagged import baseline_of

    refuse_overwrite(files, output)
    refuse_unwritable(output)
    outcome = Outcome(names_faults=True)

    def counted() -> "Iterator[Game]":
        for index, game in enumerate(read_inputs(files)):
            outcome.add(index, game.tags, status_as_read(game), game.error)
            yield game

    fitted = baseline_of(counted(), time_control, name)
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
