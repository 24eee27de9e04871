"""Which of a player's moves count, and how each compares with the engine's."""

from collections import Counter
from dataclasses import dataclass, field

import chess

from plymill.events.screening.features import Turn, features_of, scaled
from plymill.events.screening.report import Exclusion
from plymill.model.evaluation import Analysis, Evaluation
from plymill.model.game import Game
from plymill.model.replay import boards_of
from plymill.scoring.board_signal import ends_in_signal
from plymill.scoring.book import is_book
from plymill.scoring.chances import lead_of

# Both as in Regan's screening.
OPENING_MOVES = 8
DECIDED_CENTIPAWNS = 300
# What falling from level to 0.65 pawns down costs. Uncapped, a few blunders would be the measure.
LOSS_CAP = 0.5


@dataclass(frozen=True, slots=True)
class CountedMove:
    ply: int
    #: With its number, as in 12...Nf6.
    text: str
    features: tuple[float, ...]
    matched: bool
    #: Scaled, and as a share of the cap.
    loss: float


@dataclass(slots=True)
class Play:
    """One player's moves in one game."""

    moves: list[CountedMove] = field(default_factory=list)
    excluded: Counter[Exclusion] = field(default_factory=Counter)


def plays_of(game: Game) -> dict[chess.Color, Play]:
    analysis = game.analysis or Analysis(())
    positions = [*analysis.positions, *[Evaluation()] * (len(game.moves) + 1)]
    boards = boards_of(game)
    signal_ply = len(game.moves) if ends_in_signal(game, analysis) else None
    plays = {color: Play() for color in chess.COLORS}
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
        elif isinstance(turn := _turn(game, boards, positions, ply), Turn):
            dots = "." if board.turn == chess.WHITE else "..."
            play.moves.append(
                CountedMove(
                    ply,
                    f"{board.fullmove_number}{dots}{move.san}",
                    features_of(turn),
                    move.uci == before.best,
                    min(_loss(move.uci, board.turn, before, after) / LOSS_CAP, 1.0),
                )
            )
        else:
            play.excluded[turn] += 1
        seen.add(position)
    return plays


def _turn(
    game: Game, boards: list[chess.Board], positions: list[Evaluation], ply: int
) -> Turn | Exclusion:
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
    return Turn(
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
