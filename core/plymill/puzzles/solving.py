"""Whether a position is a puzzle: a pure planner over searches of single positions.

The engine is told only what the solver sees, and not the game before it.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import chess

from plymill.model.evaluation import Line, Mate, Score
from plymill.model.game import Game, Ply
from plymill.model.position import PositionReport, PositionRequest
from plymill.model.puzzle import Goal
from plymill.model.record import to_score
from plymill.planning.planner import Assignment
from plymill.planning.position import position_plan
from plymill.planning.presets import choose_preset
from plymill.planning.unit import Findings, Found
from plymill.scoring.chances import chance_of

#: Goes up whenever a position could get another solution.
VERSION = 1

# A cheap search turns most positions down, so that few need the deep one.
SCREEN_DEPTH = 10
CONFIRM_DEPTH = 18
LINES = 2
# The points of winning chance by which a move must beat the second best: Lichess's margin.
ONLY_MOVE_MARGIN = 35
SCREEN_MARGIN = 25
# The solver's winning chance at two pawns up, and at one pawn down.
WINNING = 67.5
HOLDING = 40
MAX_SOLVER_MOVES = 8

Outcome = TypeVar("Outcome")


@dataclass(frozen=True, slots=True)
class Question:
    """Asks for the `LINES` best lines of a game's last position."""

    game: Game
    depth: int | None = None
    nodes: int | None = None

    def request(self) -> PositionRequest:
        """Return how to ask a server for the same search."""
        return PositionRequest(
            fen=self.game.start_fen,
            moves=tuple(move.uci for move in self.game.moves),
            chess960=self.game.chess960,
            depth=self.depth,
            nodes=self.nodes,
            lines=LINES,
        )


def found_in(report: PositionReport) -> Found:
    assert report.engine, "the position was searched"
    lines = tuple(Line(to_score(line.eval), line.uci) for line in report.lines)
    return Found(lines, report.depth or 0, report.engine.nodes)


#: Yields each search that it needs, is sent the result, and returns what they have shown.
Inquiry = Generator[Question, Found, Outcome]


class InquiryPlan(Generic[Outcome]):
    """An inquiry in flight, driven as a game's `Plan` is. Each pass is one search."""

    most_passes = 2 * MAX_SOLVER_MOVES
    #: It is there once `next_pass` has given nothing.
    outcome: Outcome

    def __init__(self, inquiry: Inquiry[Outcome]) -> None:
        self.awaited = 0
        self._inquiry = inquiry
        self._found: list[Found] = []

    def next_pass(self) -> list[Assignment]:
        try:
            asked = self._inquiry.send(self._found[-1]) if self._found else next(self._inquiry)
        except StopIteration as end:
            self.outcome = end.value
            return []
        preset = choose_preset(depth=asked.depth, nodes=asked.nodes, lines=LINES)
        [only] = position_plan(asked.game, preset).next_pass()
        self.awaited = 1
        return [replace(only, pass_number=len(self._found))]

    def take(self, assignment: Assignment, findings: Findings) -> None:
        self._found += findings
        self.awaited = 0


@dataclass(frozen=True, slots=True)
class Solution:
    #: Empty where the position is no puzzle.
    moves: tuple[str, ...] = ()
    goal: Goal = "hold"
    score: Score | None = None


def solving(start: Game) -> Inquiry[Solution]:
    """Follow the best line from a game with no moves, for as long as it is the only good one."""
    board, game = start.start(), start
    solver, solution = board.turn, Solution()
    for _ in range(MAX_SOLVER_MOVES):
        if mate := next(iter(mates_in_one(board)), None):
            moves = (*(move.uci for move in game.moves), mate.uci())
            return Solution(moves, "mate", Mate(len(moves) // 2 + 1, solver))
        best = yield from _only_move(game, solver)
        if best is None:
            break
        chance = chance_of(solver, best.score)
        if chance < WINNING:
            # What follows a defence is ordinary play, so the puzzle is that one move.
            holds = not game.moves and chance >= HOLDING and board.legal_moves.count() > 1
            return Solution(best.moves[:1], "hold", best.score) if holds else solution
        if board.legal_moves.count() > 1:
            moves = (*(move.uci for move in game.moves), best.moves[0])
            solution = Solution(moves, "win", solution.score or best.score)
        elif not game.moves:
            break
        played = [Ply(board.san_and_push(board.parse_uci(uci)), uci) for uci in best.moves[:2]]
        if len(played) < 2 or board.is_game_over() or board.is_repetition(2):
            break
        game = replace(game, moves=(*game.moves, *played))
    return solution


def _only_move(game: Game, solver: chess.Color) -> Inquiry[Line | None]:
    """Return the best line, if both searches find that no other move will do."""
    screened = (yield Question(game, SCREEN_DEPTH)).lines
    if margin(screened, solver) < SCREEN_MARGIN:
        return None
    confirmed = (yield Question(game, CONFIRM_DEPTH)).lines
    agree = confirmed[0].moves[0] == screened[0].moves[0]
    return confirmed[0] if agree and margin(confirmed, solver) >= ONLY_MOVE_MARGIN else None


def margin(lines: Sequence[Line], solver: chess.Color) -> float:
    """Return the points of winning chance by which the best line beats the second."""
    best, *others = (chance_of(solver, line.score) for line in lines)
    return best - others[0] if others else 100


def mates_in_one(board: chess.Board) -> list[chess.Move]:
    def mates(move: chess.Move) -> bool:
        board.push(move)
        is_mate = board.is_checkmate()
        board.pop()
        return is_mate

    return sorted(filter(mates, list(board.legal_moves)), key=chess.Move.uci)
