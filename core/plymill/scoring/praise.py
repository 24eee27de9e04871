"""Brilliant and Great. Where a second line is lacking, they err on the side of saying nothing."""

import chess

from plymill.model.boards import has_moves
from plymill.scoring.chances import chance_of, lead_of
from plymill.scoring.division import ENDGAME_PIECES, piece_count
from plymill.scoring.material import WORTH, at_stake, recaptures, won_on_square
from plymill.scoring.sacrifice import offered_at_face_value, sacrificed
from plymill.scoring.turn import Turn

# The mover's lead in centipawns: the move must leave at least the first, and no other move may
# win as easily as the second.
STILL_LOSES = -100
EASY_WIN = 450
COMPLETE_WIN = 700
# In points of winning chance over the best other move, which is then a mistake.
GREAT_MARGIN = 10.0
# Of the mover's winning chance. A Great move keeps the game in a better class than any other:
# won, level or lost. A margin of twice the least needs no border between them.
CLASS_BORDERS = (35.0, 65.0)
# In pawns. A smaller sacrifice, such as a knight for two pawns, must also be the only good move.
CLEAR_SACRIFICE = 2
# With fewer legal moves than this, the right one takes no finding.
LEAST_CHOICE = 4


def is_brilliant(turn: Turn) -> bool:
    """Say whether a move that is best, or nearly, is a true sacrifice in an undecided game."""
    margin = _margin(turn)
    if margin is None or turn.board.is_check():
        return False
    given = sacrificed(
        turn.board, turn.move, turn.earlier_board, turn.next_found.line, most=CLEAR_SACRIFICE
    )
    if not given:
        return False
    if margin >= GREAT_MARGIN:
        return True
    # With few pieces left, giving one up is most often just one more way to the same result.
    pieces = piece_count(turn.board)
    return given >= CLEAR_SACRIFICE and (pieces > ENDGAME_PIECES or _runner_up_gives_too(turn))


def looks_brilliant(turn: Turn) -> bool:
    """Say whether a move that is best, or nearly, leaves a piece to be taken.

    Chess.com asks no more, even where a tactic wins the piece straight back.
    """
    # No other move is better than the position, so only a won one needs a second line.
    other = turn.runner_up.score if turn.runner_up else turn.before
    return (
        min(turn.lead, turn.lead_after) >= STILL_LOSES
        and lead_of(turn.mover, other) < COMPLETE_WIN
        and not turn.board.is_check()
        and offered_at_face_value(turn.board, turn.move, turn.earlier_board) > 0
    )


def is_great(turn: Turn) -> bool:
    """Say whether the engine's choice was the only good move, and took some finding."""
    margin = _margin(turn)
    if margin is None or margin < GREAT_MARGIN or _is_obvious(turn):
        return False
    chance = chance_of(turn.mover, turn.before)
    crosses_border = any(chance - margin < each <= chance for each in CLASS_BORDERS)
    return margin >= 2 * GREAT_MARGIN or crosses_border


def _margin(turn: Turn) -> float | None:
    """Return how far the move beats every other, or None if it cannot earn praise."""
    other = turn.runner_up
    if other is None or lead_of(turn.mover, other.score) >= EASY_WIN:
        return None
    if min(turn.lead, turn.lead_after) < STILL_LOSES:
        return None
    # Both searches must bear the move out.
    chance = min(chance_of(turn.mover, turn.before), chance_of(turn.mover, turn.after))
    return chance - chance_of(turn.mover, other.score)


def _runner_up_gives_too(turn: Turn) -> bool:
    """Say whether the next best move gives a rook or more too, so that one may well be needed."""
    if not (turn.runner_up and turn.runner_up.moves):
        return False
    other = chess.Move.from_uci(turn.runner_up.moves[0])
    return turn.board.is_legal(other) and sacrificed(turn.board, other, None) >= WORTH[chess.ROOK]


def _is_obvious(turn: Turn) -> bool:
    board, move = turn.board, turn.move
    if board.is_check() or move.promotion or not has_moves(board, LEAST_CHOICE):
        return True
    if won_on_square(board, move) > 0:
        return True
    if turn.earlier_board and recaptures(turn.earlier_board, board, move.to_square):
        return True
    # Anyone saves a piece that is about to be taken, by moving it or by trading it.
    was_attacked = at_stake(board, move.from_square, turn.mover) > 1
    return was_attacked and not turn.next_board.is_check()
