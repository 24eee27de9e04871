"""An event's estimates against ratings: `python -m ops.calibration.rating_event RECORDS…`."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Annotated

import chess
import numpy as np
import typer

from ops.calibration.bands import bands
from ops.calibration.rating.errors import ERROR_HEADS, errors
from ops.script import games_in, run, show
from plymill.model.choices import ModelName, RatingScale
from plymill.model.errors import InputError
from plymill.model.tags import SIDES, rating_of
from plymill.scoring.rating.field import estimate_field
from plymill.scoring.rating.marks import marks_of_record
from plymill.scoring.score import score_as_read

# An event's field is narrower than a site's.
BAND_EDGES = range(1000, 3000, 200)
LEAST_PLAYERS = 3


def compare(
    files: Annotated[
        list[Path],
        typer.Argument(exists=True, dir_okay=False, help="Games with evaluations and Elo tags."),
    ],
    least_games: Annotated[int, typer.Option(min=1, help="Leave out players with fewer.")] = 5,
    rating_scale: RatingScale = RatingScale.FIDE,
) -> None:
    """Print how the estimates of an event's players follow their Elo tags."""
    games = []
    tagged: defaultdict[str, list[int]] = defaultdict(list)
    for index, game in enumerate(games_in(files)):
        marks = marks_of_record(score_as_read(game, index, ModelName.LICHESS), [rating_scale])
        if len(marks) == len(SIDES):
            names = {color: game.tags.get(tag, "?") for color, tag in SIDES.items()}
            games.append((names[chess.WHITE], names[chess.BLACK], marks[chess.WHITE][0]))
            for color, name in names.items():
                if rating := rating_of(game.tags, color):
                    tagged[name].append(rating)
    found = {
        name: each
        for name, each in estimate_field(games).items()
        if len(tagged[name]) >= least_games
    }
    ratings = np.array([fmean(tagged[name]) for name in found])
    if len(set(ratings)) < LEAST_PLAYERS:
        raise InputError(
            f"It takes {LEAST_PLAYERS} players with different ratings "
            f"and {least_games} analysed games each (--least-games)."
        )
    estimates = list(found.values())
    values = np.array([each.value for each in estimates])
    slope, base = np.polyfit(ratings, values, 1)
    show(
        "Estimates, against the ratings as they stand",
        ("Rating", "Players", *ERROR_HEADS),
        ((name, *errors(estimates, ratings, band)) for name, band in bands(ratings, BAND_EDGES)),
    )
    print(f"Correlation {np.corrcoef(ratings, values)[0, 1]:.2f}")
    print(f"Estimate = {slope:.2f} x rating {base:+.0f}")
    print(f"Mean distance from that line {abs(values - base - slope * ratings).mean():.0f}")


if __name__ == "__main__":
    run(compare)
