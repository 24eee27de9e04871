"""When a report must warn that its estimated ratings rest on too little search."""

from plymill.games.game import Game
from plymill.scoring.rating.constants import constants, depth_of


def is_shallow(game: Game) -> bool:
    """Say whether *game* was searched less deeply than any that the estimate was fitted on."""
    if game.analysis is None:
        return False
    return round(depth_of(game.analysis)) < constants().searches[0].depth


def are_mostly_shallow(shallow_games: int, games: int) -> bool:
    return 2 * shallow_games > games
