"""A rating from one game or a pool of them, and which games can give none."""

from collections.abc import Collection, Sequence

import chess

from plymill.model.evaluation import Analysis
from plymill.model.game import Game, Notice
from plymill.model.record import RatingEstimate, Record
from plymill.model.replay import boards_of, game_of_record
from plymill.scoring.endings import with_outcome
from plymill.scoring.rating.constants import constants, interval
from plymill.scoring.rating.traits import levels, play_of

# Not the mean depth, which stored openings and simple endings lift above the search's own.
MOST_SHALLOW_SHARE = 0.25
UNUSUAL_START = Notice("unusual_start", "No rating is estimated for a game from another start.")
FEW_MOVES = Notice("few_moves", "No rating is estimated from fewer than ten evaluated moves.")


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


def why_no_estimate(game: Game, analysis: Analysis) -> Notice | None:
    """Return what rules out an estimate for both sides of *game*, if anything does."""
    if game.chess960 or game.start_fen:
        return UNUSUAL_START
    return shallow_search() if is_shallow(analysis) else None


def is_shallow(analysis: Analysis) -> bool:
    """Say whether a game was searched less deeply than any that the estimate was fitted on."""
    depths = [each.depth for each in analysis.positions if each.depth]
    return sum(depth < _least_depth() for depth in depths) > MOST_SHALLOW_SHARE * len(depths)


def shallow_search() -> Notice:
    message = f"No rating is estimated from a search below depth {_least_depth()}."
    return Notice("shallow_search", message)


def _least_depth() -> int:
    return round(constants().searches[0].depth)


def pool_marks(
    record: Record, colors: Collection[chess.Color], boards: Sequence[chess.Board] = ()
) -> dict[chess.Color, int]:
    """Return the rating that its own moves suggest for each of *colors* that has enough of them.

    Marks are whole points, so that their sum cannot depend on the order of the games.
    """
    if not (colors and record.basis):
        return {}
    game, fit = game_of_record(record), constants()
    assert game.analysis
    if why_no_estimate(game, game.analysis):
        return {}
    boards = boards or boards_of(game)
    analysis = with_outcome(game, game.analysis, boards)
    _, offset = fit.offsets(analysis)
    return {
        color: round(fit.pool.of(levels(play, fit.typical)) + offset)
        for color in colors
        if (play := play_of(game, analysis, boards, color))
    }
