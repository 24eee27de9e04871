"""The command, and its tables of errors."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from ops.calibration.bands import bands
from ops.calibration.rating.errors import ERROR_HEADS, errors
from ops.calibration.rating.fit import Calibration, calibrated, rows_by_player
from ops.calibration.rating.reconciling import reconciling
from ops.calibration.rating.sides import Sides, sides_of
from ops.script import games_in, run, show
from plymill.scoring.rating.constants import interval

# Pools are reported in groups that start at these numbers of games.
POOL_SIZES = (1, 2, 5, 10)
SEVERAL_GAMES = 5


def calibrate(
    files: Annotated[
        list[Path],
        typer.Argument(
            exists=True,
            dir_okay=False,
            help="Records or PGN with evaluations, Elo and Source tags. Give some of the same "
            "games under other presets too, and each preset gets its offset.",
        ),
    ],
    output: Annotated[Path | None, typer.Option("-o", help="Where to write the constants.")] = None,
) -> None:
    """Fit the rating estimate, and print its errors on what each fit has not seen."""
    games = list(games_in(files))
    sides = sides_of(games)
    found = calibrated(sides)
    show(
        "One game, as a share of the error of guessing the mean of the same games",
        ("Evaluations", "Games", "Guess", "Unseen source", "Holds", "Unseen game", "Holds"),
        _by_search(sides, found),
    )
    _show_games_by_band(sides, found)
    _show_pools(sides, found)
    if output:
        fit = found.constants.model_copy(
            update={"reconciling": reconciling(games, found.constants)}
        )
        output.write_text(fit.model_dump_json(indent=2) + "\n")


def _by_search(sides: Sides, found: Calibration) -> Iterator[list[object]]:
    for each, kind in enumerate(sides.kinds):
        among = sides.search == each
        ratings = sides.rating[among]
        guess = abs(ratings - ratings.mean()).mean()
        row: list[object] = [kind, len(ratings) // 2, f"{guess:.0f}"]
        for values in (found.by_source, found.by_game):
            missed = abs(values[among] - ratings)
            row.append(f"{missed.mean():.0f} ({missed.mean() / guess:.2f})")
            row.append(f"{(missed <= found.constants.game.half_width).mean():.0%}")
        yield row


def _show_games_by_band(sides: Sides, found: Calibration) -> None:
    first = sides.search == 0
    ratings, values = sides.rating[first], found.by_source[first]
    estimates = [interval(value, found.constants.game.half_width) for value in values]
    for title, key in (("Rating", ratings), ("Estimate", values)):
        show(
            f"One game, unseen source, {sides.kinds[0]}",
            (title, "Sides", *ERROR_HEADS),
            ((name, *errors(estimates, ratings, band)) for name, band in bands(key)),
        )


def _show_pools(sides: Sides, found: Calibration) -> None:
    players = rows_by_player(sides)
    games = np.array([len(rows) for rows in players])
    ratings = np.array([sides.rating[rows].mean() for rows in players])
    pool = found.constants.pool
    estimates = [pool.estimate(found.marks[rows].mean(), len(rows)) for rows in players]
    show(
        "Pooled, unseen source",
        ("Games", "Players", *ERROR_HEADS),
        (
            (name.removesuffix("-1"), *errors(estimates, ratings, band))
            for name, band in bands(games, POOL_SIZES)
        ),
    )
    show(
        f"Pooled from {SEVERAL_GAMES} games or more, unseen source",
        ("Rating", "Players", *ERROR_HEADS),
        (
            (name, *errors(estimates, ratings, several))
            for name, band in bands(ratings)
            if (several := band & (games >= SEVERAL_GAMES)).any()
        ),
    )


if __name__ == "__main__":
    run(calibrate)
