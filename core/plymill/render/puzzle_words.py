"""What is said of a puzzle, in every format alike."""

import chess

from plymill.model.notation import line_in_san, numbered_line
from plymill.model.puzzle import Puzzle
from plymill.model.tags import SIDES
from plymill.wording.names import motif_name


def task(puzzle: Puzzle) -> str:
    """Say what the solver is to do, without giving it away."""
    side = SIDES[puzzle.board().turn]
    if puzzle.goal == "mate":
        return f"{side} mates in {puzzle.solver_moves}."
    return f"{side} wins." if puzzle.goal == "win" else f"{side} has only one good move."


def story(puzzle: Puzzle) -> str:
    """Say what happened in the game."""
    side, board = puzzle.player.capitalize(), puzzle.board()
    if puzzle.kind == "missed":
        return f"Find what {side} missed by playing {numbered(board, puzzle.played)}."
    assert puzzle.setup, "the error that is punished led to the position"
    before = chess.Board(puzzle.setup.fen, chess960=puzzle.chess960)
    return f"Punish {side}'s {numbered(before, puzzle.played)}."


def numbered(board: chess.Board, uci: str) -> str:
    return numbered_line(board, line_in_san(board, [uci]))


def motif_words(puzzle: Puzzle) -> str:
    return ", ".join(map(motif_name, puzzle.motifs))
