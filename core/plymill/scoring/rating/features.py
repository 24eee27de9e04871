"""What a side's play is summed up as."""

import math
from dataclasses import dataclass

import chess

from plymill.evaluation import Analysis
from plymill.games.game import Game
from plymill.scoring.chances import win_percent_lost

LEAST_MOVES = 8


@dataclass(frozen=True, slots=True)
class Play:
    moves: int
    features: dict[str, float]


def plays_of(game: Game, analysis: Analysis, boards: list[chess.Board]) -> dict[chess.Color, Play]:
    """Return the play of each side that made enough evaluated moves."""
    losses: dict[chess.Color, list[float]] = {color: [] for color in chess.COLORS}
    positions = analysis.positions
    for board, before, after in zip(boards, positions, positions[1:], strict=False):
        if before.score and after.score:
            lost = win_percent_lost(before.score, after.score, board.turn)
            losses[board.turn].append(math.log1p(max(0, lost)))
    return {
        color: Play(
            len(lost),
            {
                "loss": sum(lost) / len(lost),
                "early_loss": sum(lost[:LEAST_MOVES]) / LEAST_MOVES,
                "length": math.log(len(lost)),
            },
        )
        for color, lost in losses.items()
        if len(lost) >= LEAST_MOVES
    }
