"""Each side's rating, as one game suggests it."""

from collections.abc import Sequence

import chess

from plymill.evaluation import Analysis
from plymill.games.game import Game
from plymill.record import RatingEstimate
from plymill.scoring.rating.constants import constants, interval
from plymill.scoring.rating.traits import levels, play_of


def estimate_ratings(
    game: Game, analysis: Analysis, boards: Sequence[chess.Board]
) -> dict[chess.Color, RatingEstimate | None]:
    """Return each side's rating on Lichess's scale, with an 80% interval.

    A side has None where too few of its moves count, or the game did not begin as usual.
    """
    fit = constants()
    sides = {
        color: levels(play, fit.typical)
        for color in chess.COLORS
        if (play := play_of(game, analysis, boards, color))
    }
    offset, _ = fit.offsets(analysis)
    found: dict[chess.Color, RatingEstimate | None] = dict.fromkeys(chess.COLORS)
    for color, own in sides.items():
        value = fit.game.blend(own, sides.get(not color, own)) + offset
        found[color] = interval(value, fit.game.half_width)
    return found
