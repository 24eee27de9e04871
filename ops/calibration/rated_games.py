"""Games between rated players, as the fits to ratings read them."""

import chess

from plymill.model.game import Game
from plymill.model.tags import rating_of


def ratings_of(game: Game) -> tuple[int, int] | None:
    """Return White's and Black's rating, where both have one."""
    white, black = rating_of(game.tags, chess.WHITE), rating_of(game.tags, chess.BLACK)
    return (white, black) if white and black else None


def source_of(game: Game) -> str:
    return game.tags.get("Source", "?")
