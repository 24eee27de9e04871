"""A rating with its interval, from one game or from a pool of one player's."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist

import chess

from plymill.model.choices import RatingScale
from plymill.model.evaluation import Analysis
from plymill.model.game import Game, Notice
from plymill.model.record import RatingEstimate
from plymill.scoring.rating.constants import Constants, ScaleFit, constants
from plymill.scoring.rating.marks import FEW_MOVES, Mark, marks_of, why_no_estimate
from plymill.scoring.rating.scale import scale_of

#: The share of true ratings that an interval is meant to hold, and its half in deviations.
COVERAGE = 0.8
DEVIATIONS = NormalDist().inv_cdf((1 + COVERAGE) / 2)
#: FIDE's list ends at 1400, but weaker players enter its events.
BOUNDS = {
    RatingScale.LICHESS: (400, 3200),
    RatingScale.CHESSCOM: (100, 3400),
    RatingScale.FIDE: (1000, 2900),
}
# An estimate is rounded to this, which also keeps a float's last bits out of the record.
PRECISION = 10
# A pool's prior is this much wider than the fit's players. That tames a game or two, and counts
# for little against ten.
PRIOR_WIDTH = 1.5


def estimate_ratings(
    game: Game, analysis: Analysis, boards: Sequence[chess.Board]
) -> tuple[dict[chess.Color, RatingEstimate | Notice], dict[chess.Color, Mark]]:
    """Return each side's rating with an 80% interval or why it has none, and its Lichess mark."""
    if reason := why_no_estimate(game, analysis):
        return dict.fromkeys(chess.COLORS, reason), {}
    marks = marks_of(game, analysis, boards, dict.fromkeys([scale_of(game), RatingScale.LICHESS]))
    ratings = {
        color: from_one_game(marks[color][0], constants()) if color in marks else FEW_MOVES
        for color in chess.COLORS
    }
    return ratings, {color: each[-1] for color, each in marks.items()}


def from_one_game(mark: Mark, fit: Constants) -> RatingEstimate:
    own = fit.scales[mark.scale]
    gap, _ = _shrunk(mark.gap, fit.gap.noise**2, own.gap_spread)
    value = _on_scale(own.one_game.rating_at(mark.level) + gap / 2, mark.scale)
    half_width = own.one_game.error_at(mark.level)
    low, high = (_on_scale(value + sign * half_width, mark.scale) for sign in (-1, 1))
    return RatingEstimate(value=value, low=low, high=high, scale=mark.scale)


class Pool:
    """One player's marks, in constant memory. Only those on the commonest scale count."""

    def __init__(self) -> None:
        self._games: Counter[RatingScale] = Counter()
        self._levels: Counter[RatingScale] = Counter()
        self._gaps: Counter[RatingScale] = Counter()

    def add(self, mark: Mark) -> None:
        self._games[mark.scale] += 1
        self._levels[mark.scale] += mark.level
        self._gaps[mark.scale] += mark.gap

    @property
    def games(self) -> int:
        return max(self._games.values(), default=0)

    def estimate(self, fit: Constants | None = None) -> RatingEstimate | None:
        if not (games := self.games):
            return None
        fit, scale = fit or constants(), max(RatingScale, key=self._games.__getitem__)
        own, mean_gap = fit.scales[scale], self._gaps[scale] / games
        level, variance = pooled_level(own, self._levels[scale] / games, games)
        gap, gap_variance = _shrunk(mean_gap, fit.gap.noise**2 / games, own.gap_spread)
        # A player stands half of the gap away from the level of the game.
        return interval(scale, fit, level, math.sqrt(variance + gap_variance / 4), gap / 2)


def pooled_level(fit: ScaleFit, mean: float, games: int) -> tuple[float, float]:
    """Return the level that a *mean* mark shows, and its variance. Style never averages out."""
    lead, variance = _shrunk(mean - fit.usual, fit.noise**2 / games, PRIOR_WIDTH * fit.spread)
    return fit.usual + lead, variance + fit.style**2


def _shrunk(seen: float, variance: float, spread: float) -> tuple[float, float]:
    """Return the posterior mean and variance of what was taken to be within *spread* of zero."""
    trust = spread**2 / (spread**2 + variance)
    return trust * seen, trust * variance


def interval(
    scale: RatingScale, fit: Constants, mark: float, error: float, lead: float = 0
) -> RatingEstimate:
    """Return the rating of *mark*, whose standard *error* is given, and *lead* points more."""
    curve, (lowest, highest) = fit.scales[scale].curve, BOUNDS[scale]
    half_width = DEVIATIONS * math.hypot(error, curve.error_at(mark))

    # Play beyond the end of a scale is no more certain than any other.
    mark = max(curve.mark_at(lowest - lead), min(mark, curve.mark_at(highest - lead)))
    low, value, high = (
        _on_scale(curve.rating_at(mark + sign * half_width) + lead, scale) for sign in (-1, 0, 1)
    )
    return RatingEstimate(value=value, low=low, high=high, scale=scale)


def _on_scale(rating: float, scale: RatingScale) -> int:
    lowest, highest = BOUNDS[scale]
    return max(lowest, min(PRECISION * round(rating / PRECISION), highest))
