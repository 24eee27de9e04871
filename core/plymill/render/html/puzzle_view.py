"""A puzzle laid out for solving on the board."""

import chess

from plymill.model.notation import as_drawn
from plymill.model.notices import game_title
from plymill.model.puzzle import Puzzle
from plymill.render.html.variations import legal_moves
from plymill.render.html.view import Diagram
from plymill.render.puzzle_words import motif_words, story, task


class PuzzleView:
    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self.task, self.story, self.motifs = task(puzzle), story(puzzle), motif_words(puzzle)
        self.title = game_title(puzzle.index, puzzle.tags)
        board, last = puzzle.board(), None
        if setup := puzzle.setup:
            last = as_drawn(chess.Board(setup.fen, chess960=puzzle.chess960), setup.move)
        self.start = Diagram.of(board, last)
        #: What `puzzles.js` is told.
        self.play = {
            "cells": self.start.cells,
            "marks": self.start.marks,
            "isBlack": board.turn == chess.BLACK,
            "plies": board.ply(),
            "uci": puzzle.solution,
            "san": puzzle.san,
            "legal": _choices(board, puzzle.solution),
            "played": puzzle.played if puzzle.kind == "missed" else None,
        }


def _choices(board: chess.Board, solution: tuple[str, ...]) -> list[dict[str, str]]:
    """Return the legal moves at each of the solver's turns."""
    choices = []
    for ply, uci in enumerate(solution):
        if ply % 2 == 0:
            choices.append(legal_moves(board))
        board.push_uci(uci)
    return choices
