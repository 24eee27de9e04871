"""The errors of a record that may hold a puzzle, and the puzzles that their solutions make."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import chess

from plymill.model.evaluation import Mate, Score
from plymill.model.game import Game
from plymill.model.notation import ERRORS, line_in_san
from plymill.model.puzzle import Puzzle, PuzzleKind, Setup
from plymill.model.record import MoveRecord, Record, to_eval, to_score
from plymill.model.replay import boards_of, game_of_record
from plymill.puzzles.solving import HOLDING, SCREEN_MARGIN, WINNING, Solution
from plymill.scoring.chances import chance_of
from plymill.scoring.explanation.motifs import motifs_of

# A lesser error is not what decided the position, in points of winning chance.
PUNISHABLE_LOSS = 20
ID_CHARACTERS = 10


@dataclass(frozen=True, slots=True)
class Candidate:
    #: Without its moves, so that many games' candidates take little memory.
    record: Record
    kind: PuzzleKind
    error: MoveRecord
    #: The solver is to move.
    board: chess.Board
    setup: Setup | None

    def position(self) -> Game:
        """Return what is searched, which tells nothing of the game or its players."""
        return Game(start_fen=self.board.fen(), chess960=self.board.chess960)

    def puzzle(self, solution: Solution) -> Puzzle | None:
        value = to_eval(solution.score)
        if value is None or not self._is_answered_by(solution):
            return None
        board, record, fen = self.board, self.record, self.board.fen()
        digest = hashlib.sha256(" ".join([board.epd(), *solution.moves]).encode()).hexdigest()
        player = board.turn if self.kind == "missed" else not board.turn
        earlier = chess.Board(self.setup.fen, chess960=board.chess960) if self.setup else None
        return Puzzle(
            id=digest[:ID_CHARACTERS],
            kind=self.kind,
            fen=fen,
            chess960=board.chess960,
            solution=solution.moves,
            san=tuple(line_in_san(board, solution.moves)),
            goal=solution.goal,
            eval=value,
            motifs=motifs_of(board, solution.moves, earlier),
            setup=self.setup,
            player="white" if player == chess.WHITE else "black",
            played=self.error.uci,
            ply=self.error.ply,
            game=record.id,
            index=record.index,
            tags=record.tags,
        )

    def _is_answered_by(self, solution: Solution) -> bool:
        error, first = self.error, solution.moves[0]
        if self.kind == "missed":
            return first != error.uci
        # Nobody needs a puzzle to take back, or to take the piece that gives check.
        takes_back = first[2:4] == error.uci[2:4] and ("x" in error.san or self.board.is_check())
        is_obvious = takes_back and len(solution.moves) == 1 and solution.goal != "mate"
        return solution.goal != "hold" and not is_obvious


def candidates_of(record: Record, sides: Collection[chess.Color] = chess.COLORS) -> list[Candidate]:
    """Return the positions around the errors of these *sides*, in the order of the game."""
    if record.basis is None:
        return []
    boards = boards_of(game_of_record(record))
    bare = record.model_copy(update={"moves": ()})
    evals = [record.basis.start_eval, *(move.eval for move in record.moves)]
    # By position: an error that went unpunished is one puzzle, that of the side which missed it.
    found: dict[int, Candidate] = {}
    for move, board, before, after in zip(record.moves, boards, evals, evals[1:], strict=False):
        if move.label not in ERRORS or board.turn not in sides or not before or not after:
            continue
        for kind in _kinds(board.turn, to_score(before), to_score(after)):
            at = move.ply - (kind == "missed")
            setup = Setup(fen=boards[at - 1].fen(), move=record.moves[at - 1].uci) if at else None
            if not boards[at].is_game_over():
                found[at] = Candidate(bare, kind, move, boards[at], setup)
    return [found[at] for at in sorted(found)]


def _kinds(mover: chess.Color, before: Score, after: Score) -> Iterator[PuzzleKind]:
    had, left = chance_of(mover, before), chance_of(mover, after)
    if before == Mate(1, mover) or (had >= HOLDING and had - left >= SCREEN_MARGIN):
        yield "missed"
    if after == Mate(1, not mover) or (100 - left >= WINNING and had - left >= PUNISHABLE_LOSS):
        yield "punish"


def puzzles_from(solved: Iterable[tuple[Candidate, Solution]]) -> Iterator[Puzzle]:
    """Yield the puzzles that were confirmed. One that comes up again stands once."""
    seen: set[str] = set()
    for candidate, solution in solved:
        if (puzzle := candidate.puzzle(solution)) and puzzle.id not in seen:
            seen.add(puzzle.id)
            yield puzzle
