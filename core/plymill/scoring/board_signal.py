"""The king move by which an electronic board is told the result."""

from plymill.evaluation import Analysis
from plymill.games.game import Game, mover_of
from plymill.games.tags import FINAL_RESULTS
from plymill.scoring.chances import win_percent_lost

# The kings go to the centre: both to light squares if White won, both to dark ones if Black did,
# and one to each for a draw. A board records the first of them as a move where that is legal.
_SIGNALS = {"1-0": ("Ke4", "Kd5"), "0-1": ("Kd4", "Ke5"), "1/2-1/2": ("Kd4", "Ke4", "Kd5", "Ke5")}
# In points of winning chance. A real king move that loses less does no harm by counting.
LEAST_SUSPECT_LOSS = 5.0


def ends_in_signal(game: Game, analysis: Analysis) -> bool:
    """Say whether the last move is a king's to the centre that fits the result, not the play."""
    result = game.tags.get("Result", "*")
    if result not in FINAL_RESULTS or not 0 < len(game.moves) < len(analysis.positions):
        return False
    last = game.moves[-1]
    if last.san.rstrip("+") not in _SIGNALS[result]:
        return False
    before, after = analysis.positions[-2:]
    if before.score is None or after.score is None or before.best == last.uci:
        return False
    mover = mover_of(len(game.moves), game.start().turn)
    return win_percent_lost(before.score, after.score, mover) >= LEAST_SUSPECT_LOSS
