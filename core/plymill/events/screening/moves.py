"""Which of a player's moves count, how forcing each position was, and what each move lost."""

import math
from collections import Counter
from dataclasses import dataclass, field

import chess

from plymill.events.screening.clocks import seconds_spent
from plymill.events.screening.glance import Glance
from plymill.events.screening.report import Exclusion
from plymill.model.choices import PresetName
from plymill.model.evaluation import Analysis, Evaluation
from plymill.model.game import Game, Ply
from plymill.model.replay import boards_of
from plymill.planning.candidates import DECIDED_CENTIPAWNS, OPENING_MOVES
from plymill.scoring.book import is_book
from plymill.scoring.chances import lead_of, sign
from plymill.scoring.endings import ends_in_signal

# What falling from level to 0.65 pawns down costs. Uncapped, a few blunders would be the measure.
LOSS_CAP = 0.5
# A move that loses this much is no find, however hard it was to choose.
UNSOUND_LOSS = 0.1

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
class Decision:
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


def features_of(turn: Decision) -> tuple[float, ...]:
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


@dataclass(frozen=True, slots=True)
class CountedMove:
    ply: int
    #: With its number, as in 12...Nf6.
    text: str
    features: tuple[float, ...]
    matched: bool
    #: Scaled, and as a share of the cap.
    loss: float
    #: How far it is a hard find, from 0 to 1: sound, though it looks worse at a glance.
    find: float = 0.0
    glance: Glance | None = None
    seconds: float | None = None


@dataclass(slots=True)
class SideMoves:
    """One player's moves in one game."""

    moves: list[CountedMove] = field(default_factory=list)
    excluded: Counter[Exclusion] = field(default_factory=Counter)


def counted_moves(game: Game, increment: int = 0) -> dict[chess.Color, SideMoves]:
    analysis = game.analysis or Analysis(())
    positions = [*analysis.positions, *[Evaluation()] * (len(game.moves) + 1)]
    boards = boards_of(game)
    signal_ply = len(game.moves) if ends_in_signal(game, analysis) else None
    seconds = seconds_spent([move.clock for move in game.moves], increment)
    has_candidates = analysis.engine and analysis.engine.preset == PresetName.SCREENING
    plays = {color: SideMoves() for color in chess.COLORS}
    seen = set()
    for ply, move in enumerate(game.moves, 1):
        board, before, after = boards[ply - 1], positions[ply - 1], positions[ply]
        play = plays[board.turn]
        position = _position(board)
        if ply == signal_ply:
            play.excluded["suspect_last_move"] += 1
        elif ply <= 2 * OPENING_MOVES or is_book(board):
            play.excluded["opening"] += 1
        elif position in seen:
            play.excluded["repeated"] += 1
        elif not isinstance(turn := _turn(game, boards, positions, ply), Decision):
            play.excluded[turn] += 1
        elif has_candidates and not before.candidates:
            play.excluded["unevaluated"] += 1
        else:
            play.moves.append(_counted(turn, move, before, after, seconds[ply - 1]))
        seen.add(position)
    return plays


def _counted(
    turn: Decision, move: Ply, before: Evaluation, after: Evaluation, seconds: float | None
) -> CountedMove:
    board, loss = turn.board, _loss(move.uci, turn.board.turn, before, after)
    leads = [(uci, scaled(sign(board.turn) * cp)) for uci, cp in before.candidates]
    glance = Glance.of(leads, before.best or "", turn.legal_moves) if leads else None
    return CountedMove(
        turn.ply,
        f"{board.fullmove_number}{'.' if board.turn == chess.WHITE else '...'}{move.san}",
        features_of(turn),
        matched=move.uci == before.best,
        loss=min(loss / LOSS_CAP, 1.0),
        find=glance.hardness(move.uci) * max(0.0, 1 - loss / UNSOUND_LOSS) if glance else 0.0,
        glance=glance,
        seconds=seconds,
    )


def _turn(
    game: Game, boards: list[chess.Board], positions: list[Evaluation], ply: int
) -> Decision | Exclusion:
    """Return what the mover faced at *ply*, or why it tells nothing."""
    board, (previous, before, after) = boards[ply - 1], positions[ply - 2 : ply + 1]
    if before.score is None or before.best is None or after.score is None:
        return "unevaluated"
    lead = lead_of(board.turn, before.score)
    if abs(lead) > DECIDED_CENTIPAWNS:
        return "decided"
    legal = list(board.legal_moves)
    if len(legal) == 1:
        return "forced"
    best = next((move for move in legal if board.uci(move) == before.best), None)
    if best is None:
        return "unevaluated"
    last = game.moves[ply - 2]
    return Decision(
        ply=ply,
        board=board,
        legal_moves=len(legal),
        best=best,
        lead=lead,
        previous=previous,
        opponents_error=_loss(last.uci, not board.turn, previous, before),
        captured_on=chess.Move.from_uci(last.uci).to_square if "x" in last.san else None,
    )


def _loss(uci: str, mover: chess.Color, before: Evaluation, after: Evaluation) -> float:
    """Return a move's scaled loss. The engine's own choice has none, whatever the scores say."""
    if uci == before.best or before.score is None or after.score is None:
        return 0.0
    return max(0.0, scaled(lead_of(mover, before.score)) - scaled(lead_of(mover, after.score)))


def _position(board: chess.Board) -> tuple[int, ...]:
    pieces = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
    return *pieces, board.occupied_co[chess.WHITE], board.turn
