"""The king move by which an electronic board is told the result."""

from plymill.evaluation import Analysis
from plymill.games.game import Game
from plymill.scoring.chances import win_percent_lost

# The kings go to the centre: both to light squares if White won, both to dark ones if Black did,
# and one to each for a draw. A board records the first of them as a move where that is legal.
_CENTRE = ("d4", "e4", "d5", "e5")
RESULTS = ("1-0", "0-1", "1/2-1/2")
_WINNERS_SQUARES = {"1-0": ("e4", "d5"), "0-1": ("d4", "e5")}
# In points of winning chance. A real king move that loses less does no harm by counting.
LEAST_SUSPECT_LOSS = 5.0


def ends_in_signal(game: Game, analysis: Analysis) -> bool:
    """Say whether the last move is a king's to the centre that fits the result, not the play."""
    result = game.tags.get("Result", "*")
    if result not in RESULTS or not 0 < len(game.moves) < len(analysis.positions):
        return False
    last = game.moves[-1]
    if last.san.rstrip("+") not in [
        f"K{square}" for square in _WINNERS_SQUARES.get(result, _CENTRE)
    ]:
        return False
    before, after = analysis.positions[-2:]
    if before.score is None or after.score is None or before.best == last.uci:
        return False
    mover = game.start().turn == (len(game.moves) % 2 == 1)
    return win_percent_lost(before.score, after.score, mover) >= LEAST_SUSPECT_LOSS
