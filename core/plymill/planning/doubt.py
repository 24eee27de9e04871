"""Which moves deserve another search. It is the same for every scoring model."""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files

import chess
from pydantic import BaseModel

from plymill.model.boards import move_of
from plymill.model.evaluation import Mate, Score
from plymill.planning.knowledge import Knowledge
from plymill.planning.timeline import Timeline
from plymill.scoring.chances import capped_centipawns, chance_of, win_percent, win_percent_lost
from plymill.scoring.material import may_offer, recaptures, takes_loose_material

# In points of winning chance. A smaller loss is no error, even if the search is a little off.
LEAST_DOUBTFUL = 4.0
# Where a mistake begins, in every model.
LARGE_LOSS = 10.0
# Of the mover's winning chance. Neither Great nor Brilliant goes to a move that leaves the mover
# losing, or where another move wins easily; a move that saves a draw is at 50.
LOSING = 35.0
EASY_WIN = 95.0

FIT_FILE = files("plymill.planning") / "doubt.json"
#: What `signs_of_doubt` gives for each move.
SIGNS = (
    "constant",
    "is_best",
    "loss",
    "loss_squared",
    "contradiction",
    "lead",
    "lead_squared",
    "men",
    "has_queens",
    "is_opening",
)
OPENING_PLIES = 10


class Fit(BaseModel):
    """What `ops/calibration/doubt.py` writes."""

    engine: str
    preset: str
    games: int
    weights: dict[str, float]


@cache
def _weights() -> tuple[float, ...]:
    weights = Fit.model_validate_json(FIT_FILE.read_bytes()).weights
    return tuple(weights[sign] for sign in SIGNS)


def doubts(known: Knowledge) -> dict[int, float]:
    """Return how much a deeper search is expected to mend in each move. The usual move has 1."""
    weights, rows = _weights(), enumerate(signs_of_doubt(known))
    return {ply: math.exp(sum(map(float.__mul__, weights, row))) for ply, row in rows}


def signs_of_doubt(known: Knowledge) -> Iterator[tuple[float, ...]]:
    scores, boards = known.scores(), known.timeline.boards
    chances = [win_percent(score) for score in scores]
    leads = [abs(capped_centipawns(score)) for score in scores]
    drops = [
        before - after if board.turn else after - before
        for board, before, after in zip(boards, chances, chances[1:], strict=False)
    ]
    for ply, drop in enumerate(drops):
        loss = 0.0 if ply in known.best else max(0.0, drop)
        lead, size = min(leads[ply], leads[ply + 1]), math.log1p(loss)
        yield (
            1.0,
            float(ply in known.best),
            size,
            size**2,
            # No move gains, and the engine's own loses nothing.
            math.log1p(abs(drop - loss)),
            lead / 100,
            (lead / 100) ** 2,
            math.log(boards[ply].occupied.bit_count()),
            float(bool(boards[ply].queens)),
            float(ply < OPENING_PLIES),
        )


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
        if ply not in known.efforts or ply + 1 not in known.efforts:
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
