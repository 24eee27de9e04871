"""The `review` and `expected-points` models, which differ in how they grade a move's loss."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import get_args

import chess

from plymill.model.evaluation import Analysis
from plymill.model.game import Game, Notice
from plymill.model.record import Division, Label, Phases, RatingEstimate, Side
from plymill.model.tags import rating_of, site_of
from plymill.scoring import accuracy, chances
from plymill.scoring.chances import LOGIT_PER_CENTIPAWN, win_percent, win_percent_lost
from plymill.scoring.division import phase_of
from plymill.scoring.endings import with_outcome
from plymill.scoring.labels import Bands, label_of
from plymill.scoring.model import Assessment, Judgement, Model
from plymill.scoring.moments import key_moments
from plymill.scoring.rating.estimate import estimate_ratings
from plymill.scoring.turn import Turn, turns_of


@dataclass(frozen=True, slots=True)
class Grading:
    bands: Bands
    #: The steepness of the curve from centipawns to winning chances, for one side of a game.
    slope: Callable[[Game, chess.Color], float]
    is_generous: bool = False

    def assess(
        self, game: Game, analysis: Analysis, boards: Sequence[chess.Board], division: Division
    ) -> Assessment:
        analysis = with_outcome(game, analysis, boards)
        slopes = {side: self.slope(game, side) for side in chess.COLORS}
        # One curve for both sides, or a graph of the chances would zigzag.
        slope = math.sqrt(slopes[chess.WHITE] * slopes[chess.BLACK])
        wins = [
            win_percent(each.score, slope) if each.score else None for each in analysis.positions
        ]
        turns = turns_of(game, analysis, boards)
        moves: list[Judgement] = []
        for turn, win in zip(turns, wins[1:], strict=True):
            moves.append(
                self._judge(turn, slopes[turn.mover], win, moves) if turn else Judgement(win)
            )
        judged = [(turn, move) for turn, move in zip(turns, moves, strict=True) if turn]
        ratings, marks = estimate_ratings(game, analysis, boards)
        white, black = (
            _side([each for each in judged if each[0].mover == side], division, ratings[side])
            for side in chess.COLORS
        )
        moments = key_moments(judged, self.bands, lambda score: win_percent(score, slope))
        return Assessment(analysis, moves, white, black, wins[0], moments, marks)

    def _judge(
        self, turn: Turn, slope: float, win: float | None, earlier: Sequence[Judgement]
    ) -> Judgement:
        loss = 0.0
        if not turn.is_blameless:
            loss = max(0.0, win_percent_lost(turn.before, turn.after, turn.mover, slope))
        label = label_of(turn, loss, self.bands, earlier, is_generous=self.is_generous)
        exactness = accuracy.PERFECT if label == "book" else accuracy.fitted().of_move(turn)
        return Judgement(win, loss, exactness, label)


def _side(
    judged: Sequence[tuple[Turn, Judgement]], division: Division, rating: RatingEstimate | Notice
) -> Side:
    constants = accuracy.fitted()
    by_phase: dict[str, list[float]] = {phase: [] for phase in Phases.model_fields}
    for turn, move in [each for each in judged if not each[0].is_forced] or judged:
        by_phase[phase_of(turn.ply, division)].append(move.accuracy or 0.0)
    losses = [_centipawns_lost(turn) for turn, _ in judged]
    counts = Counter(move.label for _, move in judged)
    return Side(
        accuracy=constants.of_game([each for moves in by_phase.values() for each in moves]),
        acpl=sum(losses) / len(losses) if losses else None,
        labels={label: counts[label] for label in get_args(Label)},
        phases=Phases(**{phase: constants.of_phase(moves) for phase, moves in by_phase.items()}),
        estimated_rating=None if isinstance(rating, Notice) else rating,
        rating_notice=rating if isinstance(rating, Notice) else None,
    )


def _centipawns_lost(turn: Turn) -> int:
    return 0 if turn.is_blameless else max(0, turn.lead - turn.lead_after)


def _slope_by_rating(game: Game, side: chess.Color) -> float:
    rating = rating_of(game.tags, side)
    if rating and site_of(game.tags) != "lichess.org":
        rating = chances.as_on_lichess(rating)
    return chances.logit_per_centipawn(rating or chances.DEFAULT_RATING)


#: Lichess's curve and thresholds, which are where the planner looks hardest.
REVIEW_GRADING = Grading(Bands(2, 5, 10, 15), lambda *_: LOGIT_PER_CENTIPAWN)
#: Chess.com's published bands.
EXPECTED_POINTS_GRADING = Grading(Bands(2, 5, 10, 20), _slope_by_rating, is_generous=True)

REVIEW = Model(version=4, assess=REVIEW_GRADING.assess)
EXPECTED_POINTS = Model(version=4, assess=EXPECTED_POINTS_GRADING.assess)
