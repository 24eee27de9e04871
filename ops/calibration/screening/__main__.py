"""Choose the screening baseline's games, and measure a baseline. `plymill baseline` fits it."""

from itertools import islice
from pathlib import Path

import chess.pgn
import typer

from ops.calibration.screening import trials
from ops.calibration.screening.games import picked
from plymill.events.screening.baseline import Baseline, read_baseline, shipped_baseline
from plymill.events.screening.field import Field, field_of
from plymill.events.screening.own_baseline import entrants_of
from plymill.model.record import Record

app = typer.Typer(help=__doc__, add_completion=False, pretty_exceptions_enable=False)


@app.command()
def pick(events: list[Path], games: int = 1500) -> None:
    """Print the games to fit on, as PGN. Any number from the head is a fair spread."""
    for game in islice(picked(events), games):
        print(game.accept(chess.pgn.StringExporter(comments=False, variations=False)), end="\n\n")


@app.command()
def measure(event: Path, engines: Path | None = None, baseline: Path | None = None) -> None:
    """Print calibration and power, from the records of an unseen event and of engine games."""
    used = read_baseline(baseline.read_bytes()) if baseline else shipped_baseline()
    people = [
        player.performance
        for player in _field(event, used).players
        if player.has_enough and player.performance
    ]
    if not people:
        raise typer.BadParameter(f"No rated player in {event} has enough moves.")
    print(f"Baseline {used.version}: {used.conditions.preset}, {used.sample.games:,} games.\n")
    print(*trials.calibration(people, used), "", sep="\n")
    print(*trials.partial_help(people, used), "", sep="\n")
    if engines:
        seats = [game for player in _field(engines, used).players for game in player.games]
        # No run may hold both sides of a game.
        seats.sort(key=lambda game: (game[0].color, game[0].record.index))
        sides = [moves for _, moves in seats]
        print(*trials.planted_engines(sides, used, len(people)), sep="\n")


def _field(records: Path, baseline: Baseline) -> Field:
    # A run that is still going may have written half a line.
    *lines, _ = records.read_bytes().split(b"\n")
    entrants = entrants_of(map(Record.model_validate_json, lines))
    field = field_of(entrants, baseline.conditions.time_control)
    if field.conditions != baseline.conditions:
        raise typer.BadParameter(f"{records} was not searched as the baseline's games were.")
    return field


if __name__ == "__main__":
    app()
