"""The curve behind `expected-points`: `python -m ops.calibration.expected_points FILES…`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from scipy.optimize import minimize

from ops.calibration.bands import Floats, Mask, bands
from ops.calibration.rated_games import ratings_of, source_of
from ops.script import games_in, run, show
from plymill.model.errors import InputError
from plymill.model.evaluation import Centipawns
from plymill.model.game import Game
from plymill.players.totals import POINTS
from plymill.scoring.chances import (
    CENTIPAWN_CAP,
    DEFAULT_RATING,
    LOGIT_PER_CENTIPAWN,
    RATING_STEP,
    Curve,
)

VERSION = 1


@dataclass(frozen=True, slots=True)
class Positions:
    """An item for each evaluated position, from White's side."""

    centipawns: Floats
    #: The mean of the two players'.
    rating: Floats
    rating_lead: Floats
    points: Floats
    game: Floats
    source: Floats


def positions_of(games: Iterable[Game]) -> Positions:
    rows = []
    sources: dict[str, int] = {}
    for number, game in enumerate(games):
        ratings, points = ratings_of(game), POINTS.get(game.tags.get("Result", ""))
        # A flag that falls says nothing of the position.
        if game.analysis and ratings and points and game.tags.get("Termination") != "Time forfeit":
            source = sources.setdefault(source_of(game), len(sources))
            rows += [
                (score.cp, sum(ratings) / 2, ratings[0] - ratings[1], points[0], number, source)
                for position in game.analysis.positions[1:]
                if isinstance(score := position.score, Centipawns)
                and abs(score.cp) <= CENTIPAWN_CAP
            ]
    if len(sources) < 2:
        raise InputError("The fit needs games with evaluations and ratings from two `Source` tags.")
    return Positions(*np.array(rows, dtype=float).T)


def slopes(at_default: float, growth: float, ratings: Floats) -> Floats:
    return at_default * growth ** ((ratings - DEFAULT_RATING) / RATING_STEP)


def log_loss(logits: Floats, points: Floats) -> Floats:
    losses: Floats = np.logaddexp(0, logits) - points * logits
    return losses


def fit(data: Positions, among: Mask) -> tuple[float, float]:
    """Return the likeliest slope at the default rating, and its growth, between equal players."""
    centipawns, rating = data.centipawns[among], data.rating[among]
    rating_lead, points = data.rating_lead[among] / RATING_STEP, data.points[among]

    def loss(guess: Floats) -> float:
        # The stronger player both leads and wins. Without the last term the lead gets the credit.
        logits = slopes(math.exp(guess[0]), math.exp(guess[1]), rating) * centipawns
        return float(log_loss(logits + guess[2] * rating_lead, points).mean())

    best = minimize(loss, [math.log(LOGIT_PER_CENTIPAWN), 0, 0]).x
    return math.exp(best[0]), math.exp(best[1])


def slopes_of_unseen_sources(data: Positions) -> Floats:
    found = np.zeros(len(data.points))
    for source in np.unique(data.source):
        unseen = data.source == source
        found[unseen] = slopes(*fit(data, ~unseen), data.rating[unseen])
    return found


def evaluated_by(game: Game) -> str:
    engine = game.analysis.engine if game.analysis else None
    return f"{engine.name}, {engine.preset}" if engine else "the games' own evaluations"


def calibrate(
    files: Annotated[
        list[Path], typer.Argument(exists=True, dir_okay=False, help="Games with evaluations.")
    ],
    output: Annotated[Path | None, typer.Option("-o", help="Where to write the curve.")] = None,
) -> None:
    """Fit results to evaluations and ratings, and compare with Lichess's one curve for all."""
    games = [game for game in games_in(files) if game.analysis]
    data = positions_of(games)
    at_default, growth = fit(data, np.ones(len(data.points), dtype=bool))
    fitted = log_loss(slopes_of_unseen_sources(data) * data.centipawns, data.points)
    fixed = log_loss(LOGIT_PER_CENTIPAWN * data.centipawns, data.points)
    show(
        "Log loss of the result, each source predicted from the others",
        ("Rating", "Games", "Fitted", "Lichess's curve"),
        (
            (
                name,
                len(np.unique(data.game[band])),
                *(f"{each[band].mean():.4f}" for each in (fitted, fixed)),
            )
            for name, band in bands(data.rating)
        ),
    )
    curve = Curve(
        version=VERSION,
        evaluations=sorted(set(map(evaluated_by, games))),
        games=len(np.unique(data.game)),
        positions=len(data.points),
        logit_per_centipawn=round(at_default, 6),
        growth=round(growth, 3),
    )
    print(curve)
    if output:
        output.write_text(curve.model_dump_json(indent=2) + "\n")


if __name__ == "__main__":
    run(calibrate)
