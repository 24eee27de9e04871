"""The king move by which an electronic board is told the result."""

import re

import chess

from plymill.model.evaluation import Analysis
from plymill.model.game import Game, mover_of
from plymill.model.replay import boards_of
from plymill.model.result import SIGNAL_SQUARES
from plymill.scoring.chances import lead_of, win_percent_lost
from plymill.scoring.endings import ends_in_draw

# In points of winning chance. A real king move that loses less does no harm by counting.
LEAST_SUSPECT_LOSS = 5.0
# Nobody resigns with a better lead than this, in centipawns, so the move itself lost the game.
RESIGNABLE = -150
# Games played on the two sites. Their broadcasts of games over the board have other addresses.
_ONLINE = re.compile(
    r"(https://)?(www\.)?(lichess\.org(/\w{8,12})?|chess\.com(/game/.*)?)/?", re.IGNORECASE
)


def ends_in_signal(game: Game, analysis: Analysis) -> bool:
    """Say whether the last move is a king's to the centre that fits the result, not the play."""
    result = game.tags.get("Result", "*")
    if result not in SIGNAL_SQUARES or not 0 < len(game.moves) < len(analysis.positions):
        return False
    last = game.moves[-1]
    signals = {f"K{chess.square_name(each)}" for each in chess.SquareSet(SIGNAL_SQUARES[result])}
    if last.san.rstrip("+") not in signals or _ONLINE.fullmatch(game.tags.get("Site", "")):
        return False
    before, after = analysis.positions[-2:]
    if before.score is None or after.score is None or before.best == last.uci:
        return False
    mover = mover_of(len(game.moves), game.start().turn)
    has_lost = result == ("0-1" if mover == chess.WHITE else "1-0")
    if has_lost and lead_of(mover, before.score) > RESIGNABLE:
        return False
    is_costly = win_percent_lost(before.score, after.score, mover) >= LEAST_SUSPECT_LOSS
    return is_costly and not ends_in_draw(game, boards_of(game))
