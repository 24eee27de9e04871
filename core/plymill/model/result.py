"""What the board says of a game's result."""

import chess

from plymill.model.game import Notice
from plymill.model.tags import FINAL_RESULTS, SIDES

RESULT_AGAINST_BOARD = "result_against_board"
#: An electronic board takes the result from the kings, which the arbiter sets in the centre: both
#: on light squares if White won, both on dark ones if Black did, and one on each for a draw.
SIGNAL_SQUARES = {
    "1-0": chess.BB_CENTER & chess.BB_LIGHT_SQUARES,
    "0-1": chess.BB_CENTER & chess.BB_DARK_SQUARES,
    "1/2-1/2": chess.BB_CENTER,
}
_WINS = {chess.WHITE: "1-0", chess.BLACK: "0-1"}


def result_against_board(end: chess.Board, result: str) -> Notice | None:
    """Return a warning if the game is over on the board *end*, and not with this *result*."""
    if result not in FINAL_RESULTS:
        return None
    if end.is_checkmate():
        due, fact = _WINS[not end.turn], f"{SIDES[end.turn]} is checkmated"
    elif end.is_stalemate():
        due, fact = "1/2-1/2", f"{SIDES[end.turn]} is stalemated"
    elif end.is_insufficient_material():
        due, fact = "1/2-1/2", "neither side has the pieces to mate"
    else:
        return None
    if result == due:
        return None
    return Notice(RESULT_AGAINST_BOARD, f"The result is {result}, but {fact}, which is {due}.")
