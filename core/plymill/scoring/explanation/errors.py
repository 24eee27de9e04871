"""Why a move is an error: what it allows, what it misses, or else what it changes."""

from dataclasses import dataclass

import chess

from plymill.model.boards import move_of
from plymill.model.evaluation import Score
from plymill.model.record import Cause, Explanation, Tactic
from plymill.scoring.explanation.concessions import draw_of
from plymill.scoring.explanation.context import Course, fall_of, mate_for, standing_of
from plymill.scoring.explanation.gains import Gain, gain_of, settled
from plymill.scoring.explanation.motifs import sightings
from plymill.scoring.explanation.purposes import purpose_of_better
from plymill.scoring.explanation.replies import in_proportion, quiet_harm
from plymill.scoring.explanation.steps import (
    Play,
    Step,
    is_defended,
    is_en_prise,
)
from plymill.scoring.explanation.tactics import combination, credit_for, mating, plain, winning
from plymill.scoring.material import won_on_square

# Material explains an error only if the evaluation falls by this much for each pawn of it.
CENTIPAWNS_PER_PAWN = 30
# In centipawns. After such a fall even a later motif that wins nothing is the point.
GRAVE_FALL = 200
# What could be taken at once is not missed if it is taken within so many more plies.
LATER_PLIES = 3
# A gain later in the better line than this index is missed only if it leaves its player ahead.
LATEST_UNPROVED = 4


@dataclass(frozen=True, slots=True)
class _Error:
    played: Step
    #: Best play in place of the move, and after it. Either may be empty.
    better: Play
    reply: Play
    #: In pawns: what its player was down by in an exchange.
    owed: int
    #: In centipawns.
    fall: int

    def is_told_by(self, pawns: int) -> bool:
        return pawns > 0 and self.fall >= CENTIPAWNS_PER_PAWN * pawns


def explain_error(course: Course, ply: int, before: Score, after: Score) -> Explanation:
    """Explain the move that was played after *ply* plies."""
    played = course.step(ply)
    side, board = played.side, played.before
    is_other_best = course.positions[ply].best not in (None, course.game.moves[ply].uci)
    better = course.best_play(ply) if is_other_best else course.play(ply, ())
    reply, fall = course.best_play(ply + 1), fall_of(side, before, after)
    error = _Error(played, better, reply, course.owed(ply), fall)

    mate = mate_for(side, before)
    stood, left = standing_of(side, before), standing_of(side, after)
    is_ahead = stood in ("better", "winning")
    misses = mating(better, mate) if mate else _missed_material(error, is_ahead=is_ahead)
    concession, plies = draw_of(course, ply, before, after)
    if mate := mate_for(not side, after):
        allows: Tactic | None = mating(reply, mate)
    else:
        allows = None if concession else _lost_material(error)
    if not (allows or misses or concession):
        allows = combination(reply, latest=2 if fall >= GRAVE_FALL else 0)
    cause, purpose = _cause(played, allows) if allows and allows.line else None, None
    if not (allows or misses or concession):
        concession, allows = quiet_harm(played, reply, better, left, fall)
        purpose = purpose_of_better(better, played, reply, allows.idea if allows else None)
        purpose = in_proportion(purpose, fall)
    elif not allows and reply.steps(1):
        allows = plain(reply, plies)
    return Explanation(
        allows=allows,
        misses=misses,
        side="white" if side == chess.WHITE else "black",
        number=board.fullmove_number,
        before=stood,
        after=left,
        was_mated=mate_for(not side, before) is not None,
        better=next((step.san for step in better.steps(1)), None),
        purpose=purpose,
        cause=cause,
        concedes=concession,
    )


def _lost_material(error: _Error) -> Tactic | None:
    played, line, counts = error.played, error.reply.line, error.reply.counts
    credit = credit_for(played, error.better.earlier)
    gain = gain_of(line, [each - credit for each in counts], -credit)
    if gain is None and credit and line and move_of(line[0]).to_square != played.target:
        gain, credit = gain_of(line, counts), 0
    if gain is None or not _is_avoidable(error, gain, error.played.gain - credit - gain.worth):
        return None
    paid = played.captured if credit else None
    return winning(error.reply, gain, paid=paid)


def _is_avoidable(error: _Error, gain: Gain, left: int) -> bool:
    """Say whether the better move keeps more than is *left*, and the evaluations bear that out."""
    if not error.better.line:
        return error.is_told_by(gain.worth)
    return error.is_told_by(min(gain.worth, settled(error.better.counts, gain.plies + 1) - left))


def _missed_material(error: _Error, *, is_ahead: bool) -> Tactic | None:
    gain = gain_of(error.better.line, error.better.counts)
    if gain is None or (gain.last > LATEST_UNPROVED and not is_ahead):
        return None
    # Nothing is missed if the move played wins as much, now or later.
    counts = error.reply.counts
    horizon = gain.plies + LATER_PLIES if gain.last == 0 else len(counts)
    got = error.played.gain - min(settled(counts, gain.plies), settled(counts, horizon))
    if not error.is_told_by(gain.worth - max(0, got)):
        return None
    return winning(error.better, gain, owed=error.owed)


def _cause(played: Step, allows: Tactic) -> Cause | None:
    reply, before = move_of(allows.line[0]), played.before
    square, side = reply.to_square, played.side
    if square == played.target:
        return (
            "moves_into_attack" if allows.takes and not (played.captured and allows.gives) else None
        )
    if _was_threatened(played, allows):
        return "ignores_threat"
    if not allows.takes or not is_en_prise(played.after, square, side):
        return None
    if chess.between(reply.from_square, square) >> played.origin & 1:
        return "opens_line"
    was_guard = before.is_attacked_by(side, square)
    return "removes_guard" if was_guard and not is_defended(played.after, square, side) else None


def _was_threatened(played: Step, allows: Tactic) -> bool:
    """Say whether the same blow would have followed a pass, where that is sure without a search."""
    reply, point = move_of(allows.line[0]), allows.point
    is_fork = point is not None and (point.motif, point.step) == ("fork", 0)
    is_capture = allows.takes is not None and len(allows.line) <= 2
    if not (allows.mate == 1 or is_fork or is_capture) or played.before.is_check():
        return False
    passed = played.before.copy(stack=False)
    passed.push(chess.Move.null())
    if is_capture:
        return passed.is_legal(reply) and won_on_square(passed, reply) >= allows.gain
    steps = Play(passed, allows.line[:3]).steps(3)
    if point is None or not is_fork:
        return bool(steps) and steps[0].is_mate
    targets = {chess.parse_square(each.square) for each in point.targets}
    return any(
        (each.motif, each.step) == ("fork", 0) and set(each.targets) == targets
        for each in sightings(steps, None)
    )
