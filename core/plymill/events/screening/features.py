"""How forcing a position was, as numbers. None of them knows which move was then played."""

import math
from dataclasses import dataclass

import chess

from plymill.model.evaluation import Evaluation
from plymill.scoring.chances import sign

FEATURES = (
    "in_check",
    "legal_moves",
    "best_recaptures",
    "best_captures",
    "best_wins_material",
    "best_checks",
    "best_escapes",
    "best_retreats",
    "best_was_foreseen",
    "opponents_error",
    "lead",
    "imbalance",
    "dead_level",
    "pieces",
    "length",
)
# Each number is scaled to be about 0 in a usual position, and to vary by about 1.
USUAL_LEGAL_MOVES = 30
USUAL_PIECES = 20
USUAL_PLY = 50
DEAD_LEVEL_CENTIPAWNS = 10
PIECE_VALUES = dict(zip(chess.PIECE_TYPES, (1, 3, 3, 5, 9, 100), strict=True))


@dataclass(frozen=True, slots=True)
class Turn:
    """What a player faced."""

    ply: int
    board: chess.Board
    legal_moves: int
    best: chess.Move
    #: The player's, in centipawns.
    lead: int
    #: What the engine made of the position before the opponent's move.
    previous: Evaluation
    #: The scaled loss of the opponent's move.
    opponents_error: float
    #: Where the opponent's move took something.
    captured_on: chess.Square | None


def scaled(centipawns: int) -> float:
    """Return a lead on a scale where a loss at x pawns weighs 1 / (1 + |x|).

    >>> round(scaled(100) - scaled(0), 2), round(scaled(300) - scaled(200), 2)
    (0.69, 0.29)
    """
    return math.copysign(math.log1p(abs(centipawns) / 100), centipawns)


def features_of(turn: Turn) -> tuple[float, ...]:
    """Return the numbers that `FEATURES` names."""
    board, best = turn.board, turn.best
    ranks_gained = sign(board.turn) * (
        chess.square_rank(best.to_square) - chess.square_rank(best.from_square)
    )
    return (
        board.is_check(),
        math.log(turn.legal_moves / USUAL_LEGAL_MOVES),
        best.to_square == turn.captured_on,
        board.is_capture(best),
        board.is_capture(best) and _hangs(board, best.to_square),
        board.gives_check(best),
        not board.is_check() and _hangs(board, best.from_square),
        ranks_gained < 0,
        best.uci() in turn.previous.line[1:2],
        math.sqrt(turn.opponents_error),
        scaled(turn.lead),
        math.sqrt(abs(scaled(turn.lead))),
        abs(turn.lead) <= DEAD_LEVEL_CENTIPAWNS,
        math.log(board.occupied.bit_count() / USUAL_PIECES),
        math.log(turn.ply / USUAL_PLY),
    )


def _hangs(board: chess.Board, square: chess.Square) -> bool:
    """Say whether the piece there is attacked and unguarded, or attacked by a lesser one."""
    piece = board.piece_at(square)
    if piece is None or not (attackers := board.attackers(not piece.color, square)):
        return False
    least = min(PIECE_VALUES[board.piece_type_at(each) or chess.KING] for each in attackers)
    return least < PIECE_VALUES[piece.piece_type] or not board.is_attacked_by(piece.color, square)
