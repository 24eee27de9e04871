"""Which moves deserve another search. It is the same for every scoring model."""

from collections.abc import Iterable, Iterator

import chess

from plymill.model.boards import move_of
from plymill.model.evaluation import Mate, Score
from plymill.planning.knowledge import Knowledge
from plymill.planning.timeline import Timeline
from plymill.scoring.chances import chance_of, win_percent_lost
from plymill.scoring.material import may_offer, recaptures, takes_loose_material

# All in points of winning chance. Verdicts change at losses of 5, 10 and 15, and a cheap search
# misjudges a loss by 2 or 3. So it gets half the verdicts in this range wrong, and few outside it.
LEAST_DOUBTFUL = 4.0
MOST_DOUBTFUL = 17.0
# No move gains, and the engine's own loses nothing. Where it seems so by this much, one of the two
# searches has missed something.
CONTRADICTION = 8.0
# Where a mistake begins, in every model.
LARGE_LOSS = 10.0
# Of the mover's winning chance. Neither Great nor Brilliant goes to a move that leaves the mover
# losing, or where another move wins easily; a move that saves a draw is at 50.
LOSING = 35.0
EASY_WIN = 95.0


def doubtful_moves(known: Knowledge) -> Iterator[int]:
    """Yield the plies at which a deeper search may well give the move another verdict."""
    found, reconciled = known.scores(), known.reconciled_scores()
    for ply, position in enumerate(known.timeline.positions[:-1]):
        if ply in known.best:
            if abs(win_percent_lost(found[ply], found[ply + 1], position.turn)) > CONTRADICTION:
                yield ply
        else:
            loss = win_percent_lost(reconciled[ply], reconciled[ply + 1], position.turn)
            if LEAST_DOUBTFUL < loss < MOST_DOUBTFUL or loss < -CONTRADICTION:
                yield ply


def sound_sacrifices(known: Knowledge, plies: Iterable[int]) -> Iterator[int]:
    """Yield those of *plies* whose move gives up a piece at no cost, in an undecided game."""
    scores = known.reconciled_scores()
    for ply in plies:
        mover = known.timeline.positions[ply].turn
        before = chance_of(mover, scores[ply])
        is_sound = ply in known.best or before - chance_of(mover, scores[ply + 1]) <= LEAST_DOUBTFUL
        if is_sound and LOSING < before < EASY_WIN and known.is_sacrifice(ply):
            yield ply


def suspect_boundaries(known: Knowledge) -> Iterator[int]:
    """Yield the plies at which the score jumps, and no unit that searched both sides saw it jump.

    One unit may have seen what the other could not, and the move would take the blame.
    """
    for ply, position in enumerate(known.timeline.positions[:-1]):
        if ply not in known.found or ply + 1 not in known.found:
            continue
        ends = known.found[ply].lines[0].score, known.found[ply + 1].lines[0].score
        witnessed = known.witnessed.get(ply)
        if ends != witnessed:
            confirmed = _jumps(*witnessed, position.turn) if witnessed else set()
            if _jumps(*ends, position.turn) - confirmed:
                yield ply


def _jumps(before: Score, after: Score, mover: chess.Color) -> set[str]:
    jumps = set()
    if win_percent_lost(before, after, mover) >= LARGE_LOSS:
        jumps.add("large loss")
    if _mating_side(before) != _mating_side(after):
        jumps.add("mate")
    return jumps


def _mating_side(score: Score) -> chess.Color | None:
    return score.winner if isinstance(score, Mate) else None


def is_obvious(timeline: Timeline, ply: int) -> bool:
    """Say whether the move at *ply* recaptures, or takes loose material."""
    board, move = timeline.boards[ply], move_of(timeline.moves[ply])
    return takes_loose_material(board, board.turn, move) or (
        ply > 0 and recaptures(timeline.boards[ply - 1], board, move.to_square)
    )


def offers_material(timeline: Timeline, ply: int) -> bool:
    """Say, at a glance, whether the move may be a sacrifice."""
    before, after = timeline.boards[ply : ply + 2]
    return may_offer(before, after, before.turn, move_of(timeline.moves[ply]).to_square)
