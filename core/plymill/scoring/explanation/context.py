"""What the explanation of one move rests on: the boards and the best play around it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import chess

from plymill.model.boards import move_of
from plymill.model.evaluation import Evaluation, Mate, Score
from plymill.model.game import Game
from plymill.model.record import Standing
from plymill.scoring.chances import lead_of
from plymill.scoring.endings import LEVEL
from plymill.scoring.explanation.steps import Play, Step, step_between
from plymill.scoring.material import balance

LINE_PLIES = 12
# A line with fewer plies may stop before its point.
SHORT_LINE = 8
# In centipawns. Where no line is stored, moves that lose no more stand in for one.
SOUND_FALL = 50
_BEYOND_ANY_SCORE = 100_000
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
    # One error's reply is the move that the next one misses.
    _plays: dict[int, Play] = field(default_factory=dict)

    def step(self, ply: int) -> Step:
        """Return the move that was played after *ply* plies."""
        move = self.game.moves[ply]
        return step_between(self.boards[ply], self.boards[ply + 1], move.uci, move.san)

    def earlier(self, ply: int) -> chess.Board | None:
        return self.boards[ply - 1] if ply else None

    def play(self, ply: int, line: Sequence[str]) -> Play:
        return Play(self.boards[ply], line, self.earlier(ply))

    def best_play(self, ply: int) -> Play:
        if ply not in self._plays:
            self._plays[ply] = self.play(ply, self.best_line(ply))
        return self._plays[ply]

    def best_line(self, ply: int, plies: int = LINE_PLIES) -> tuple[str, ...]:
        """Return the stored line. A short one is carried on, if the game went the same way."""
        if not plies or ply >= len(self.positions):
            return ()
        line = self.positions[ply].line
        if not line and ply == len(self.game.moves) - 1 and self.game.moves[ply].san.endswith("#"):
            return (self.game.moves[ply].uci,)
        if len(line) >= _plies_needed(self.positions[ply].score) or ply + 1 >= len(self.positions):
            return line[:plies]
        played = self.game.moves[ply].uci
        if not (line[0] == played if line else self._is_sound(ply)):
            return line[:plies]
        return max(line[:plies], (played, *self.best_line(ply + 1, plies - 1)), key=len)

    def _is_sound(self, ply: int) -> bool:
        before, after = (each.score for each in self.positions[ply : ply + 2])
        if before is None or after is None:
            return False
        return fall_of(self.boards[ply].turn, before, after) <= SOUND_FALL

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


def fall_of(side: chess.Color, before: Score, after: Score) -> int:
    """Return the centipawns that *side* has lost, with no cap. A mate is worth more than any."""
    return lead_of(side, before, _BEYOND_ANY_SCORE) - lead_of(side, after, _BEYOND_ANY_SCORE)


def standing_of(side: chess.Color, score: Score) -> Standing:
    lead = lead_of(side, score)
    for least, standing in STANDINGS:
        if lead >= least:
            return standing
    return "lost"


def mate_for(side: chess.Color, score: Score | None) -> int | None:
    return score.moves or None if isinstance(score, Mate) and score.winner == side else None
