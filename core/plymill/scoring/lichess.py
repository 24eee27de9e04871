"""The `lichess` model: from the same evaluations, the numbers that Lichess publishes."""

import math
from collections.abc import Sequence
from itertools import pairwise

import chess

from plymill.model.evaluation import Analysis, Centipawns, Mate, Score
from plymill.model.game import Game, mover_of
from plymill.model.record import Division, Label, Phases, Side
from plymill.scoring.chances import advantage, lead_of, sign, win_percent, win_percent_lost
from plymill.scoring.model import GRADED_ERRORS, Assessment, Judgement, Model

# Exports leave out the first position's score, which Lichess takes to be this.
ASSUMED_START = Centipawns(15)

# Lichess's fit of accuracy to lost chances (lila, AccuracyPercent).
ACCURACY_SCALE = 103.1668100711649
ACCURACY_DECAY = 0.04354415386753951
ACCURACY_OFFSET = 3.166924740191411
# The site adds this to the formula that it documents, for the analysis's own uncertainty.
UNCERTAINTY_BONUS = 1.0

# A move weighs as much as the chances swing in a window around it (lila, AccuracyPercent).
PLIES_PER_WINDOW_PLY = 10
WINDOW_PLIES = (2, 8)
WEIGHTS = (0.5, 12.0)

# Advantage lost, on its scale of -1 to 1 (lila, Advice).
ERRORS: tuple[tuple[float, Label], ...] = ((0.3, "blunder"), (0.2, "mistake"), (0.1, "inaccuracy"))
# A mate lost or allowed is a lesser error in a game that is decided by more than these.
HOPELESS_CENTIPAWNS = 999
DECIDED_CENTIPAWNS = 700

Scores = Sequence[Score | None]
BySide = dict[chess.Color, float]


def move_accuracy(drop: float) -> float:
    """Return the accuracy of a move that lost *drop* points of winning chance.

    >>> round(move_accuracy(13.7), 1)
    54.6
    """
    if drop <= 0:
        return 100.0
    accuracy = ACCURACY_SCALE * math.exp(-ACCURACY_DECAY * drop) - ACCURACY_OFFSET
    return _clamp(accuracy + UNCERTAINTY_BONUS, 0.0, 100.0)


def verdict(before: Score, after: Score, mover: chess.Color) -> Label | None:
    """Return the error, if any, in a move that was not the engine's choice."""
    match before, after:
        case Centipawns(old), Centipawns(new):
            lost = sign(mover) * (advantage(old) - advantage(new))
            return next((label for least, label in ERRORS if lost >= least), None)
        case Centipawns(old), Mate(_, winner) if winner != mover:
            return mate_error(-sign(mover) * old)
        case Mate(_, winner), Centipawns(new) if winner == mover:
            return mate_error(sign(mover) * new)
        case Mate(_, old_winner), Mate(_, winner) if old_winner == mover != winner:
            return "blunder"
    return None


def mate_error(lead: int) -> Label:
    """Return the error in allowing or losing a mate, where one side has a *lead* all the same."""
    if lead > HOPELESS_CENTIPAWNS:
        return "inaccuracy"
    return "mistake" if lead > DECIDED_CENTIPAWNS else "blunder"


def game_accuracy(scores: Scores, first_mover: chess.Color) -> BySide:
    """Return each side's accuracy over the plies between *scores*: both sides', or neither's."""
    wins = [None if score is None else win_percent(score) for score in scores]
    size = int(_clamp((len(wins) - 1) // PLIES_PER_WINDOW_PLY, *WINDOW_PLIES))
    weighted: dict[chess.Color, list[tuple[float, float]]] = {side: [] for side in chess.COLORS}
    for ply, (before, after) in enumerate(pairwise(wins), 1):
        first = max(0, ply - size + 1)
        window = [win for win in wins[first : first + size] if win is not None]
        if before is None or after is None or len(window) < size:
            continue
        mover = mover_of(ply, first_mover)
        weight = _clamp(_deviation(window), *WEIGHTS)
        weighted[mover].append((move_accuracy(sign(mover) * (before - after)), weight))
    if not all(weighted.values()):
        return {}
    return {side: _blend(moves) for side, moves in weighted.items()}


def _blend(moves: list[tuple[float, float]]) -> float:
    """Return the mean of the weighted and the harmonic mean of (accuracy, weight) pairs."""
    total_weight = math.fsum(weight for _, weight in moves)
    weighted = math.fsum(accuracy * weight for accuracy, weight in moves) / total_weight
    harmonic = len(moves) / math.fsum(1 / max(1, accuracy) for accuracy, _ in moves)
    return (weighted + harmonic) / 2


def _deviation(values: list[float]) -> float:
    # statistics.pstdev works in fractions, and would take most of a game's scoring time.
    mean = math.fsum(values) / len(values)
    return math.sqrt(math.fsum((value - mean) ** 2 for value in values) / len(values))


def centipawn_loss(scores: Scores, first_mover: chess.Color, side: chess.Color) -> float | None:
    losses = [
        max(0, lead_of(side, before) - lead_of(side, after))
        for ply, (before, after) in enumerate(pairwise(scores), 1)
        if before and after and mover_of(ply, first_mover) == side
    ]
    return sum(losses) / len(losses) if losses else None


def phase_accuracy(
    scores: Scores, first_mover: chess.Color, division: Division
) -> dict[str, BySide]:
    """Score each phase as a game of its own. A move belongs to the phase that it brings about."""
    if division.middlegame is None:
        return {}
    past_the_end = len(scores)
    starts = [1, max(1, division.middlegame), division.endgame or past_the_end, past_the_end]
    return {
        phase: game_accuracy(scores[first - 1 : stop], mover_of(first, first_mover))
        for phase, (first, stop) in zip(Phases.model_fields, pairwise(starts), strict=True)
    }


def assess(
    game: Game, analysis: Analysis, boards: Sequence[chess.Board], division: Division
) -> Assessment:
    first_mover = boards[0].turn
    scores = [position.score for position in analysis.positions]
    start_win = win_percent(scores[0]) if scores[0] else None
    scores[0] = scores[0] or ASSUMED_START

    moves = []
    for ply, (before, after) in enumerate(pairwise(scores), 1):
        best = analysis.positions[ply - 1].best
        judged = best not in (None, game.moves[ply - 1].uci) or not analysis.names_best_moves
        moves.append(_judge(before, after, mover_of(ply, first_mover), judged=judged))

    accuracy = game_accuracy(scores, first_mover)
    phases = phase_accuracy(scores, first_mover, division)

    def summary(side: chess.Color) -> Side:
        labels = [move.label for move in moves[0 if side == first_mover else 1 :: 2]]
        return Side(
            accuracy=accuracy.get(side),
            acpl=centipawn_loss(scores, first_mover, side),
            labels={label: labels.count(label) for label in GRADED_ERRORS},
            phases=Phases(**{phase: sides.get(side) for phase, sides in phases.items()}),
        )

    return Assessment(analysis, moves, summary(chess.WHITE), summary(chess.BLACK), start_win)


def _judge(
    before: Score | None, after: Score | None, mover: chess.Color, *, judged: bool
) -> Judgement:
    if after is None:
        return Judgement()
    if before is None:
        return Judgement(win=win_percent(after))
    drop = win_percent_lost(before, after, mover)
    return Judgement(
        win=win_percent(after),
        loss=max(0.0, drop),
        accuracy=move_accuracy(drop),
        label=verdict(before, after, mover) if judged else None,
    )


def _clamp(value: float, low: float, high: float) -> float:
    return max(low, min(high, value))


MODEL = Model(version=3, assess=assess)
