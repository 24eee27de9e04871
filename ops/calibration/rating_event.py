"""Pooled estimates against ratings: `python -m ops.calibration.rating_event RECORDS…`."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Annotated

import numpy as np
import typer

from ops.calibration.bands import bands
from ops.calibration.rating.errors import ERROR_HEADS, errors
from ops.script import games_in, run, show
from plymill.model.choices import ModelName
from plymill.model.errors import InputError
from plymill.model.tags import SIDES, rating_of
from plymill.players.totals import Players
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
) -> None:
    """Print how the players' pooled estimates follow their Elo tags, on whatever scale."""
    players = Players()
    tagged: defaultdict[str, list[int]] = defaultdict(list)
    for index, game in enumerate(games_in(files)):
        players.add(score_as_read(game, index, ModelName.LICHESS))
        for color, tag in SIDES.items():
            if rating := rating_of(game.tags, color):
                tagged[game.tags.get(tag, "")].append(rating)
    found = [
        each for each in players.estimates() if each.games >= least_games and tagged[each.name]
    ]
    ratings = np.array([fmean(tagged[each.name]) for each in found])
    if len(set(ratings)) < LEAST_PLAYERS:
        raise InputError(
            f"It takes {LEAST_PLAYERS} players with different ratings "
            f"and {least_games} analysed games each (--least-games)."
        )
    estimates = [each.estimated_rating for each in found]
    values = np.array([each.value for each in estimates])
    slope, base = np.polyfit(ratings, values, 1)
    show(
        "Pooled estimates, against the ratings as they stand",
        ("Rating", "Players", *ERROR_HEADS),
        ((name, *errors(estimates, ratings, band)) for name, band in bands(ratings, BAND_EDGES)),
    )
    print(f"Correlation {np.corrcoef(ratings, values)[0, 1]:.2f}")
    print(f"Estimate = {slope:.2f} x rating {base:+.0f}")
    print(f"Mean distance from that line {abs(values - base - slope * ratings).mean():.0f}")


if __name__ == "__main__":
    run(compare)
