"""How a game's last move is judged depends on its result, which an override may give."""

from collections.abc import Iterator
from dataclasses import replace

import chess

from plymill.model.game import Game
from plymill.model.replay import boards_of
from plymill.model.tags import FINAL_RESULTS
from plymill.scoring.board_signal import ends_in_signal
from plymill.scoring.endings import ends_in_draw


def signal_of(game: Game) -> str | None:
    """Return the last move, if the evaluations show it to be a signal of the result."""
    if game.analysis and ends_in_signal(game, game.analysis):
        return numbered_move(game, len(game.moves))
    return None


def under_other_results(game: Game) -> Iterator[tuple[str, Game]]:
    """Yield *game* with each result under which its last move is judged otherwise.

    A signal stays one: it tells what the players agreed, whatever an arbiter ruled later.
    """
    if game.analysis and not signal_of(game):
        boards = boards_of(game)
        is_drawn = ends_in_draw(game, boards)
        for result in FINAL_RESULTS:
            ruled = replace(game, tags={**game.tags, "Result": result})
            if signal_of(ruled) or (not is_drawn and ends_in_draw(ruled, boards)):
                yield result, ruled


def numbered_move(game: Game, ply: int) -> str:
    number, by_black = divmod(game.start().ply() + ply - 1, len(chess.COLORS))
    return f"{number + 1}{'...' if by_black else '.'}{game.moves[ply - 1].san}"
