"""The explanation of each move of a game that has one."""

from collections.abc import Sequence

import chess

from plymill.model.evaluation import Mate
from plymill.model.game import Game
from plymill.model.notation import ERRORS, MARKS
from plymill.model.record import Explanation
from plymill.scoring.explanation.context import Course
from plymill.scoring.explanation.errors import explain_error
from plymill.scoring.explanation.praise import explain_praise
from plymill.scoring.lichess import ASSUMED_START
from plymill.scoring.model import Assessment

SHORT_MATE = 3


def explanations(
    game: Game, assessment: Assessment, boards: Sequence[chess.Board]
) -> dict[int, Explanation]:
    """Return the explanation of each error, each praised move and the mate at the end, by ply."""
    positions = assessment.analysis.positions
    course = Course(game, boards, positions)
    found = {}
    is_mate_told = False
    for ply, judgement in enumerate(assessment.moves):
        label, after = judgement.label, positions[ply + 1].score
        if label is None or after is None:
            continue
        is_short_mate = (
            isinstance(after, Mate)
            and 0 < after.moves <= SHORT_MATE
            and after.winner == boards[ply + 1].turn
        )
        before = positions[ply].score or ASSUMED_START
        if label in ERRORS:
            found[ply + 1] = explain_error(course, ply, before, after)
        elif label in MARKS:
            is_sacrifice = label == "brilliant"
            found[ply + 1] = explain_praise(course, ply, before, after, is_sacrifice=is_sacrifice)
        elif is_short_mate and not is_mate_told:
            # A mate that came from afar is nobody's error, and would otherwise never be shown.
            facts = explain_error(course, ply, before, after)
            found[ply + 1] = facts.model_copy(
                update={"better": None, "misses": None, "purpose": None, "was_mated": True}
            )
        is_mate_told |= is_short_mate
    return found
