"""A game's positions, as the planner and the engine need them."""

from dataclasses import dataclass
from typing import NamedTuple

import chess

from plymill.model.boards import epd_of, move_of
from plymill.model.evaluation import Centipawns, Mate, Score
from plymill.model.game import Game
from plymill.model.replay import boards_of
from plymill.planning.unit import Effort, Search

DRAW = Centipawns(0)
# Past the seventy-five-move rule every count means the same, and a huge one overflows the engine.
MAX_HALFMOVE_CLOCK = 150


class Position(NamedTuple):
    turn: chess.Color
    #: The last position that nothing before it can repeat, and the ply at which it stood.
    anchor_fen: str
    anchor_ply: int
    #: The score where the game is over, which needs no engine.
    outcome: Score | None


@dataclass(frozen=True, slots=True)
class Timeline:
    chess960: bool
    moves: tuple[str, ...]
    #: In both, item p is the position after p plies. Scoring uses the boards too: change none.
    positions: list[Position]
    boards: list[chess.Board]

    def search(self, ply: int, effort: Effort, among: tuple[str, ...] = ()) -> Search:
        position = self.positions[ply]
        return Search(position.anchor_fen, self.moves[position.anchor_ply : ply], effort, among)


def timeline_of(game: Game) -> Timeline:
    moves, boards = tuple(move.uci for move in game.moves), boards_of(game)
    positions = []
    for ply, board in enumerate(boards):
        if not ply or not board.halfmove_clock:
            anchor_fen, anchor_ply = _unnumbered_fen(board), ply
            dead = DRAW if not board.pawns and board.is_insufficient_material() else None
        positions.append(Position(board.turn, anchor_fen, anchor_ply, dead))
    outcome = _outcome_after(boards[anchor_ply], moves[anchor_ply:])
    positions[-1] = positions[-1]._replace(outcome=outcome)
    return Timeline(game.chess960, moves, positions, boards)


def _unnumbered_fen(board: chess.Board) -> str:
    """Return the FEN at move 1: the number changes no search, and would hide equal work."""
    return f"{epd_of(board)} {min(board.halfmove_clock, MAX_HALFMOVE_CLOCK)} 1"


def _outcome_after(anchor: chess.Board, moves: tuple[str, ...]) -> Score | None:
    # Only a board with a history knows of repetitions.
    board = anchor.copy()
    for move in moves:
        board.push(move_of(move))
    outcome = board.outcome()
    if outcome is None:
        return None
    return DRAW if outcome.winner is None else Mate(0, outcome.winner)
