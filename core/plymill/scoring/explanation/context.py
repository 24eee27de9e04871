"""What the explanation of one move rests on: the boards and the best play around it."""

from collections.abc import Sequence
from dataclasses import dataclass

import chess

from plymill.model.boards import move_of
from plymill.model.evaluation import Evaluation, Mate, Score
from plymill.model.game import Game
from plymill.model.record import Standing
from plymill.scoring.chances import lead_of
from plymill.scoring.endings import LEVEL
from plymill.scoring.explanation.steps import Step, step_between
from plymill.scoring.material import balance
from plymill.scoring.model import Judgement

LINE_PLIES = 12
# A line with fewer plies may stop before its point.
SHORT_LINE = 8
# In points of winning chance. Where no line is stored, moves that lose less stand in for one.
SOUND_LOSS = 5.0
# The least lead in centipawns for each standing.
STANDINGS: tuple[tuple[int, Standing], ...] = (
    (250, "winning"),
    (90, "better"),
    (-89, "level"),
    (-249, "worse"),
)


@dataclass(frozen=True, slots=True)
class Course:
    """A game with all that is known of it. In each list, item p is about the position after p."""

    game: Game
    boards: Sequence[chess.Board]
    positions: Sequence[Evaluation]
    judgements: Sequence[Judgement]

    def step(self, ply: int) -> Step:
        """Return the move that was played after *ply* plies."""
        move = self.game.moves[ply]
        return step_between(self.boards[ply], self.boards[ply + 1], move.uci, move.san)

    def earlier(self, ply: int) -> chess.Board | None:
        return self.boards[ply - 1] if ply else None

    def best_play(self, ply: int, plies: int = LINE_PLIES) -> tuple[str, ...]:
        """Return the stored line. A short one is carried on, if the game went the same way."""
        if not plies or ply >= len(self.positions):
            return ()
        line = self.positions[ply].line
        if not line and ply == len(self.game.moves) - 1 and self.game.moves[ply].san.endswith("#"):
            return (self.game.moves[ply].uci,)
        if len(line) >= _plies_needed(self.positions[ply].score) or ply >= len(self.judgements):
            return line[:plies]
        played, loss = self.game.moves[ply].uci, self.judgements[ply].loss
        is_followed = line[0] == played if line else loss is not None and loss < SOUND_LOSS
        if not is_followed:
            return line[:plies]
        return max(line[:plies], (played, *self.best_play(ply + 1, plies - 1)), key=len)

    def owed(self, ply: int) -> int:
        """Return what the side to move is down by in the run of captures that is under way."""
        first = ply
        while first and "x" in self.game.moves[first - 1].san:
            first -= 1
        if first == ply:
            return 0
        side = self.boards[ply].turn
        return max(0, balance(self.boards[first], side) - balance(self.boards[ply], side))


def _plies_needed(score: Score | None) -> int:
    return min(2 * score.moves - 1, SHORT_LINE + 1) if isinstance(score, Mate) else SHORT_LINE


def is_cut_short(board: chess.Board, score: Score, line: Sequence[str]) -> bool:
    """Say whether the engine's *line* stops early, and not at a draw that it has found."""
    is_short = 0 < len(line) < _plies_needed(score) and score != LEVEL
    return is_short and board.is_legal(move_of(line[0]))


def standing_of(side: chess.Color, score: Score) -> Standing:
    lead = lead_of(side, score)
    return next((standing for least, standing in STANDINGS if lead >= least), "lost")


def mate_for(side: chess.Color, score: Score | None) -> int | None:
    return score.moves or None if isinstance(score, Mate) and score.winner == side else None
