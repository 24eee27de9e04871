"""Each side's rating, as one game suggests it."""

from collections.abc import Sequence

import chess

from plymill.model.evaluation import Analysis
from plymill.model.game import Game, Notice
from plymill.model.record import RatingEstimate
from plymill.scoring.rating.constants import constants, interval
from plymill.scoring.rating.eligible import FEW_MOVES, why_no_estimate
from plymill.scoring.rating.traits import levels, play_of


def estimate_ratings(
    game: Game, analysis: Analysis, boards: Sequence[chess.Board]
) -> dict[chess.Color, RatingEstimate | Notice]:
    """Return each side's rating on Lichess's scale, with an 80% interval, or why it has none."""
    if reason := why_no_estimate(game, analysis):
        return dict.fromkeys(chess.COLORS, reason)
    fit = constants()
    sides = {
        color: levels(play, fit.typical)
        for color in chess.COLORS
        if (play := play_of(game, analysis, boards, color))
    }
    offset, _ = fit.offsets(analysis)
    found: dict[chess.Color, RatingEstimate | Notice] = dict.fromkeys(chess.COLORS, FEW_MOVES)
    for color, own in sides.items():
        value = fit.game.blend(own, sides.get(not color, own)) + offset
        found[color] = interval(value, fit.game.half_width)
    return found
