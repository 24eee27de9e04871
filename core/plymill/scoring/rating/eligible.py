"""Which games the rating estimate can speak for: those like the games that it was fitted on."""

from plymill.model.evaluation import Analysis
from plymill.model.game import Game, Notice
from plymill.scoring.rating.constants import constants

# Not the mean depth, which stored openings and simple endings lift above the search's own.
MOST_SHALLOW_SHARE = 0.25

UNUSUAL_START = Notice("unusual_start", "No rating is estimated for a game from another start.")
FEW_MOVES = Notice("few_moves", "No rating is estimated from fewer than ten evaluated moves.")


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
