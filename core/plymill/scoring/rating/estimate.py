"""Each side's rating, as one game suggests it."""

import chess

from plymill.evaluation import Analysis
from plymill.games.game import Game
from plymill.record import RatingEstimate
from plymill.scoring.rating.constants import constants
from plymill.scoring.rating.features import plays_of


def estimate_ratings(
    game: Game, analysis: Analysis, boards: list[chess.Board]
) -> dict[chess.Color, RatingEstimate | None]:
    """Return each side's rating with an 80% interval, or None where too few moves count."""
    fit = constants()
    found: dict[chess.Color, RatingEstimate | None] = dict.fromkeys(chess.COLORS)
    for color, play in plays_of(game, analysis, boards).items():
        value = fit.mark(play.features)
        found[color] = RatingEstimate(
            value=round(value),
            low=round(value - fit.half_width),
            high=round(value + fit.half_width),
        )
    return found
