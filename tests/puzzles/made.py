"""Puzzles with no engine: from a position, an error in it, and the solution."""

import chess

from plymill.model.evaluation import Centipawns
from plymill.model.puzzle import Setup
from plymill.model.record import Record
from plymill.model.replay import final_board
from plymill.puzzles.candidates import Candidate
from plymill.puzzles.solving import Solution
from tests.support import game_of


def punishing(fen, error, solution, *, chess960=False, **tags):
    game = game_of(f"{error} {solution}", fen, chess960=chess960, **tags)
    first, *moves = (move.uci for move in game.moves)
    board = final_board(game_of(error, fen, chess960=chess960))
    setup = Setup(fen=game.start().fen(), move=first)
    record = Record.unscored(game, 0, "done")
    candidate = Candidate(record, "punish", record.moves[0], board, setup)
    score = Centipawns(500 if board.turn == chess.WHITE else -500)
    return candidate.puzzle(Solution(tuple(moves), "mate" if "#" in solution else "win", score))
