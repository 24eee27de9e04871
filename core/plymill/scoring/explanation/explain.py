"""The explanation of each move of a game that has one."""

from collections.abc import Sequence

import chess

from plymill.model.game import Game
from plymill.model.notation import ERRORS, MARKS
from plymill.model.record import Explanation
from plymill.scoring.explanation.context import Course
from plymill.scoring.explanation.errors import explain_error
from plymill.scoring.explanation.praise import explain_praise
from plymill.scoring.lichess import ASSUMED_START
from plymill.scoring.model import Assessment


def explanations(
    game: Game, assessment: Assessment, boards: Sequence[chess.Board]
) -> dict[int, Explanation]:
    """Return the explanation of each error and each praised move, by its ply."""
    positions = assessment.analysis.positions
    course = Course(game, boards, positions, assessment.moves)
    found = {}
    for ply, judgement in enumerate(assessment.moves):
        label = judgement.label
        if label not in MARKS or not (after := positions[ply + 1].score):
            continue
        before = positions[ply].score or ASSUMED_START
        found[ply + 1] = (
            explain_error(course, ply, before, after)
            if label in ERRORS
            else explain_praise(course, ply, before, after, is_sacrifice=label == "brilliant")
        )
    return found
