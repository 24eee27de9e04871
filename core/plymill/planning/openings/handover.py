"""The step from a game's stored evaluations to its searched ones.

The two disagree by some offset, and the move between them must not take the blame. So the offset
is added to the searched scores, which keeps what every move loses, until a move at which dropping
it is harmless: one that loses nothing anyway, by the side that then seems to gain.
"""

from collections.abc import Sequence
from dataclasses import replace

from plymill.model.evaluation import Centipawns, Evaluation, Line, Score
from plymill.planning.timeline import Timeline
from plymill.planning.unit import Found
from plymill.scoring.chances import sign, win_percent_lost


def stored_evaluation(found: Found) -> Evaluation:
    best = found.lines[0]
    return Evaluation(best.score, best.moves, found.depth, found.lines[1:])


def hand_over(
    timeline: Timeline, opening: Sequence[Found], searched: Sequence[Evaluation]
) -> list[Evaluation]:
    """Return a game's evaluations. *searched* counts from the last position of the *opening* on."""
    last = len(opening) - 1
    joined = [*map(stored_evaluation, opening), *searched[last + 1 :]]
    offset = _offset(opening[last], timeline.moves[last], searched[last], searched[last + 1])
    for ply in range(last, len(timeline.moves)):
        before, after, mover = joined[ply], searched[ply + 1], timeline.positions[ply].turn
        is_certain = not isinstance(after.score, Centipawns) or timeline.positions[ply + 1].outcome
        if is_certain or before.score is None or after.score is None:
            break
        score = _shifted(after.score, offset)
        loses_nothing = (
            before.best == timeline.moves[ply] or win_percent_lost(before.score, score, mover) <= 0
        )
        if loses_nothing and sign(mover) * offset <= 0:
            break
        others = (Line(_shifted(each.score, offset), each.moves) for each in after.alternatives)
        joined[ply + 1] = replace(after, score=score, alternatives=tuple(others))
    return joined


def _offset(stored: Found, move: str, before: Evaluation, after: Evaluation) -> int:
    """Return by how much the set rates a position higher than the search does.

    Where the set has a line for the *move* out of it, that line judges the move; else the search.
    """
    estimates = [(line.score, after.score) for line in stored.lines if line.moves[0] == move]
    for deep, shallow in [*estimates, (stored.lines[0].score, before.score)]:
        if isinstance(deep, Centipawns) and isinstance(shallow, Centipawns):
            return deep.cp - shallow.cp
    return 0


def _shifted(score: Score, offset: int) -> Score:
    return Centipawns(score.cp + offset) if isinstance(score, Centipawns) else score
