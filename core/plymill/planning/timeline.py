"""A game's positions, as the planner and the engine need them."""

import struct
from dataclasses import dataclass
from functools import lru_cache

import chess

from plymill.model.evaluation import Centipawns, Mate, Score
from plymill.model.game import Game
from plymill.planning.unit import Effort, Search

DRAW = Centipawns(0)
# Past the seventy-five-move rule every count means the same, and a huge one overflows the engine.
MAX_HALFMOVE_CLOCK = 150

_BITBOARDS = struct.Struct("7Q")


@dataclass(frozen=True, slots=True)
class Position:
    turn: chess.Color
    #: The last position that nothing before it can repeat, and the ply at which it stood.
    anchor_fen: str
    anchor_ply: int
    #: The score where the game is over, which needs no engine.
    outcome: Score | None
    #: Where the pieces stand. It is far smaller than a board, and quicker to read than a FEN.
    placement: bytes

    def pieces(self) -> chess.BaseBoard:
        board = chess.BaseBoard.empty()
        white, *kinds = _BITBOARDS.unpack(self.placement)
        board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings = kinds
        board.occupied = sum(kinds)
        board.occupied_co = [board.occupied ^ white, white]
        return board


@dataclass(frozen=True, slots=True)
class Timeline:
    chess960: bool
    moves: tuple[str, ...]
    #: Item p is the position after p plies.
    positions: tuple[Position, ...]

    def search(self, ply: int, effort: Effort, among: tuple[str, ...] = ()) -> Search:
        position = self.positions[ply]
        return Search(position.anchor_fen, self.moves[position.anchor_ply : ply], effort, among)

    def board(self, ply: int) -> chess.Board:
        position = self.positions[ply]
        board = chess.Board(position.anchor_fen, chess960=self.chess960)
        for move in self.moves[position.anchor_ply : ply]:
            board.push(chess.Move.from_uci(move))
        return board


def timeline_of(game: Game) -> Timeline:
    return _replay(game.start_fen, game.chess960, tuple(move.uci for move in game.moves))


# A game is planned once a pass. This holds the games that are in the works at one time.
@lru_cache(maxsize=2048)
def _replay(start_fen: str | None, chess960: bool, moves: tuple[str, ...]) -> Timeline:
    board = chess.Board(start_fen or chess.STARTING_FEN, chess960=chess960)
    board.halfmove_clock = min(board.halfmove_clock, MAX_HALFMOVE_CLOCK)
    positions = []
    for ply in range(len(moves) + 1):
        if ply:
            board.push(chess.Move.from_uci(moves[ply - 1]))
        if not ply or not board.halfmove_clock:
            anchor_fen, anchor_ply = _unnumbered_fen(board), ply
            dead = DRAW if board.is_insufficient_material() else None
        outcome = _final_outcome(board) if ply == len(moves) else dead
        positions.append(Position(board.turn, anchor_fen, anchor_ply, outcome, _placement(board)))
    return Timeline(chess960, moves, tuple(positions))


def _placement(board: chess.Board) -> bytes:
    kinds = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
    return _BITBOARDS.pack(board.occupied_co[chess.WHITE], *kinds)


def _unnumbered_fen(board: chess.Board) -> str:
    """Return the FEN at move 1: the number changes no search, and would hide equal work."""
    return f"{board.fen(shredder=board.chess960).rpartition(' ')[0]} 1"


def _final_outcome(board: chess.Board) -> Score | None:
    outcome = board.outcome()
    if outcome is None:
        return None
    return DRAW if outcome.winner is None else Mate(0, outcome.winner)
