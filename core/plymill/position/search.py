"""The search of one position, which is always the last of a game that may have no moves.

So the engine is told the history, and a cluster stores, plans and caches it as it does any game.
"""

from dataclasses import dataclass

import chess

from plymill.games.game import Game
from plymill.position.report import Ending, GameOver, Result
from plymill.search.planner import Assignment
from plymill.search.presets import Preset
from plymill.search.stages import Sweep
from plymill.search.timeline import timeline_of
from plymill.search.unit import EngineId, Found, Unit

RESULTS: dict[chess.Color | None, Result] = {
    chess.WHITE: "1-0",
    chess.BLACK: "0-1",
    None: "1/2-1/2",
}
_ENDINGS: dict[chess.Termination, Ending] = {
    chess.Termination.CHECKMATE: "checkmate",
    chess.Termination.STALEMATE: "stalemate",
    chess.Termination.INSUFFICIENT_MATERIAL: "insufficient_material",
    chess.Termination.SEVENTYFIVE_MOVES: "seventyfive_moves",
    chess.Termination.FIVEFOLD_REPETITION: "fivefold_repetition",
}


@dataclass(frozen=True, slots=True)
class Answer:
    engine: EngineId
    found: Found


def final_board(game: Game) -> chess.Board:
    board = game.start()
    for move in game.moves:
        board.push(chess.Move.from_uci(move.uci))
    return board


def game_over(board: chess.Board) -> GameOver | None:
    if outcome := board.outcome():
        return GameOver(result=RESULTS[outcome.winner], reason=_ENDINGS[outcome.termination])
    return None


def assignment_for(game: Game, preset: Preset) -> Assignment:
    """Return the one unit of a position, under a *preset* of a depth or a number of nodes."""
    sweep, ply = preset.stages[0], len(game.moves)
    assert isinstance(sweep, Sweep)
    search = timeline_of(game).search(ply, sweep.effort)
    return Assignment(0, (ply,), Unit(game.chess960, (search,)))
