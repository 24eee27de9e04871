"""One position's line in the file, and the choice among its evaluations.

Lichess keeps a position's best evaluation for each number of lines. Scores are from White's side,
and a king may castle by taking its rook.
"""

from dataclasses import dataclass, replace
from typing import Annotated

import chess
from pydantic import BaseModel, Field, ValidationError

from plymill.model.errors import InputError
from plymill.model.evaluation import Centipawns, Line, Mate, Score
from plymill.model.openings import (
    MAX_LINE_PLIES,
    MAX_LINES,
    MAX_STORED_DEPTH,
    MAX_STORED_NODES,
    MAX_STORED_SCORE,
)
from plymill.reading.faults import first_fault
from plymill.reading.variation import checked_variation

_Figure = Annotated[int, Field(ge=-MAX_STORED_SCORE, le=MAX_STORED_SCORE)]


class _Variation(BaseModel):
    cp: _Figure | None = None
    mate: _Figure | None = None
    line: str

    def score(self) -> Score:
        if self.mate:
            return Mate(abs(self.mate), chess.WHITE if self.mate > 0 else chess.BLACK)
        if self.cp is None:
            raise InputError("A line has no score.")
        return Centipawns(self.cp)

    def checked(self, board: chess.Board) -> Line:
        if moves := self.line.split()[:MAX_LINE_PLIES]:
            return Line(self.score(), checked_variation(board, moves))
        raise InputError("A line has no move.")


class _Evaluation(BaseModel):
    pvs: list[_Variation] = Field(min_length=1)
    knodes: int = Field(0, ge=0, le=MAX_STORED_NODES // 1000)
    depth: int = Field(ge=0, le=MAX_STORED_DEPTH)


class _Entry(BaseModel):
    evals: list[_Evaluation]


@dataclass(frozen=True, slots=True)
class Published:
    #: Best first, and never empty.
    lines: tuple[Line, ...]
    depth: int
    nodes: int


def read_entry(epd: str, line: bytes, min_depth: int) -> Published | None:
    """Return the deepest sound evaluation, as Lichess advises, or None if all are too shallow.

    Raise `InputError` if none of those that are deep enough is sound.
    """
    try:
        evaluations = _Entry.model_validate_json(line).evals
    except ValidationError as error:
        raise InputError(first_fault(error)) from error
    board, sound, faults = chess.Board(epd), [], []
    for each in sorted(evaluations, key=lambda each: (-each.depth, -each.knodes)):
        if each.depth >= min_depth:
            try:
                lines = tuple(variation.checked(board) for variation in each.pvs[:MAX_LINES])
                sound.append(Published(lines, each.depth, 1000 * each.knodes))
            except InputError as fault:
                faults.append(fault)
    if faults and not sound:
        raise faults[0]
    return _with_alternatives(sound[0], sound) if sound else None


def _with_alternatives(deepest: Published, evaluations: list[Published]) -> Published:
    """The deepest mostly has one line, and Great and Brilliant need a second.

    So the others come from the deepest evaluation that has them and the same best move. They keep
    their distance from that move, since a difference between two searches is no gap between moves.
    """
    best = deepest.lines[0]
    for each in evaluations:
        first, *others = each.lines
        if not others or first.moves[0] != best.moves[0]:
            continue
        if each is deepest:
            break
        if isinstance(best.score, Centipawns) and isinstance(first.score, Centipawns):
            offset = best.score.cp - first.score.cp
            return replace(deepest, lines=(best, *(_shifted(line, offset) for line in others)))
    return deepest


def _shifted(line: Line, offset: int) -> Line:
    if isinstance(line.score, Mate):
        return line
    cp = max(-MAX_STORED_SCORE, min(line.score.cp + offset, MAX_STORED_SCORE))
    return Line(Centipawns(cp), line.moves)
