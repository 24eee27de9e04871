"""Fitting a baseline to performances."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from plymill.events.screening.baseline import TERMS, Baseline, Measure, Spread
from plymill.events.screening.measure import (
    Measured,
    Outcome,
    Performance,
    chances,
    lost,
    matched,
    measure,
)
from plymill.events.screening.regression import (
    Matrix,
    Prior,
    Vector,
    dot,
    fit_logistic,
    outer_sum,
    times,
)
from plymill.events.screening.report import Conditions, Sample

LEAST_FIT_MOVES = 500
LEAST_FIT_PLAYERS = 6
# A player this far out is left out of the fit, lest they widen the spread that should show them.
OUTLIER_Z = 3.0
MAX_REFITS = 2
DIGITS = 5


@dataclass(frozen=True, slots=True)
class _Usual:
    """These take hundreds of games to measure, so a small sample leans on the usual values."""

    game: float
    player: float
    #: Those of the terms that vary only between games.
    weights: dict[str, float]

    @property
    def prior(self) -> Prior:
        return Prior(
            [self.weights.get(term, 0.0) for term in TERMS],
            [USUAL_WEIGHT_ERROR**-2 if term in self.weights else 1.0 for term in TERMS],
        )


# From 1,500 games of the Olympiad and the Grand Swisses at depth 7. The players' spread is twice
# what was measured there, since a deeper search tells players further apart.
USUAL_MATCH = _Usual(game=1.35, player=0.006, weights={"rating": 0.16, "rating_gap": 0.12})
USUAL_LOSS = _Usual(game=1.45, player=0.006, weights={"rating": -0.16, "rating_gap": -0.21})
USUAL_CORRELATION = 0.6
# The usual values weigh as much as this many sides of games, or pairs of one player's games.
USUAL_SIDES = 200
USUAL_PAIRS = 1000
# How far a usual weight may be off. Any other weight is only taken to be within about 1 of zero.
USUAL_WEIGHT_ERROR = 0.1


@dataclass(frozen=True, slots=True)
class _Sums:
    """Over a game or a player: observed less expected, and its slope in the logit."""

    error: float
    slope: float
    #: The slope in each weight.
    gradient: Vector

    @classmethod
    def of(cls, parts: "Sequence[_Sums]") -> "_Sums":
        gradient = [sum(column) for column in zip(*(part.gradient for part in parts), strict=True)]
        return cls(sum(part.error for part in parts), gradient[0], gradient)


def is_enough(performances: Sequence[Performance]) -> bool:
    return len(performances) >= LEAST_FIT_PLAYERS and _moves(performances) >= LEAST_FIT_MOVES


def fit(
    performances: Sequence[Performance], conditions: Conditions, name: str, games: int
) -> Baseline:
    """Return the baseline of *performances*, which must be enough and come from so many *games*."""
    ratings = [each.rating for each in performances]
    sample = Sample(
        games=games,
        players=len(performances),
        moves=_moves(performances),
        lowest_rating=min(ratings),
        highest_rating=max(ratings),
    )
    kept, baseline = performances, None
    for _ in range(1 + MAX_REFITS):
        baseline = Baseline(
            name=name,
            conditions=conditions,
            sample=sample,
            correlation=USUAL_CORRELATION,
            match=_fit_measure(kept, matched, USUAL_MATCH, baseline.match if baseline else None),
            loss=_fit_measure(kept, lost, USUAL_LOSS, baseline.loss if baseline else None),
        )
        results = [(each, measure(each, baseline, in_fit=True)) for each in kept]
        usual = [(each, result) for each, result in results if result.z < OUTLIER_Z]
        if len(usual) == len(kept) or not is_enough([each for each, _ in usual]):
            break
        kept = [each for each, _ in usual]
    assert baseline is not None
    return baseline.model_copy(update={"correlation": _correlation(usual or results)})


def _fit_measure(
    performances: Sequence[Performance], outcome: Outcome, usual: _Usual, start: Measure | None
) -> Measure:
    games = [game for each in performances for game in zip(each.rows(), each.games, strict=True)]
    rows = [row for game_rows, _ in games for row in game_rows]
    weights, inverse_hessian = fit_logistic(
        rows,
        [outcome(move) for _, game in games for move in game],
        usual.prior,
        [start.weights[term] for term in TERMS] if start else None,
    )
    sides, squared_errors = [], 0.0
    for game_rows, game in games:
        means = chances(weights, game_rows)
        errors = [outcome(move) - mean for move, mean in zip(game, means, strict=True)]
        slopes = [mean * (1 - mean) for mean in means]
        gradient = [dot(column, slopes) for column in zip(*game_rows, strict=True)]
        sides.append(_Sums(sum(errors), sum(slopes), gradient))
        squared_errors += dot(errors, errors)
    in_order = iter(sides)
    players = [_Sums.of([next(in_order) for _ in each.games]) for each in performances]

    spread = _spread(squared_errors, sides, players, _pairs(performances), usual)
    return Measure(
        weights=dict(zip(TERMS, map(_rounded, weights), strict=True)),
        spread=spread,
        covariance=_covariance(inverse_hessian, usual.prior, spread, players),
    )


def _spread(
    of_moves: float, sides: Sequence[_Sums], players: Sequence[_Sums], pairs: int, usual: _Usual
) -> Spread:
    """Estimate by moments. *of_moves* is the sum of the moves' squared errors."""
    (of_sides, side_slopes), (of_players, player_slopes) = _squares(sides), _squares(players)
    # The errors of two games by one player have the player's own level in common, and no more.
    shared = (of_players - of_sides) / (player_slopes - side_slopes) if pairs else 0.0
    player = max(0.0, _shrunk(shared, pairs, usual.player, USUAL_PAIRS))
    game = (of_sides - player * side_slopes) / of_moves
    return Spread(
        move=_rounded(max(of_moves / sum(side.slope for side in sides), 0.001)),
        game=_rounded(max(1.0, _shrunk(game, len(sides), usual.game, USUAL_SIDES))),
        player=_rounded(player),
    )


def _covariance(
    inverse_hessian: Matrix, prior: Prior, spread: Spread, players: Sequence[_Sums]
) -> tuple[tuple[float, ...], ...]:
    """Return the weights' covariance, allowing for what moves share: the sandwich estimate."""
    dispersion = spread.move * spread.game
    shared = outer_sum(
        [each.gradient for each in players],
        [spread.player] * len(players),
        [precision * max(0.0, 1 - dispersion) for precision in prior.precisions],
    )
    return tuple(
        tuple(
            _rounded(dispersion * own + through)
            for own, through in zip(row, times(inverse_hessian, times(shared, row)), strict=True)
        )
        for row in inverse_hessian
    )


def _squares(parts: Sequence[_Sums]) -> tuple[float, float]:
    return sum(part.error**2 for part in parts), sum(part.slope**2 for part in parts)


def _pairs(performances: Sequence[Performance]) -> int:
    return sum(math.comb(len(each.games), 2) for each in performances)


def _shrunk(measured: float, count: int, usual: float, usual_count: int) -> float:
    return (measured * count + usual * usual_count) / (count + usual_count)


def _correlation(results: Sequence[tuple[Performance, Measured]]) -> float:
    # Weighed by games, since it is those with many who get a z-score.
    counts = [len(each.games) for each, _ in results]
    scores = [(result.z_match, result.z_loss) for _, result in results]
    # The ridge stands for some more players, who have the usual correlation.
    (of_match, _), (of_both, of_loss) = outer_sum(scores, counts, [USUAL_SIDES] * 2)
    together = of_both + USUAL_SIDES * USUAL_CORRELATION
    return _rounded(max(0.0, together / math.sqrt(of_match * of_loss)))


def _moves(performances: Sequence[Performance]) -> int:
    return sum(len(game) for each in performances for game in each.games)


def _rounded(value: float) -> float:
    """Maths libraries differ in a float's last bits. Rounding keeps those out of a baseline."""
    return float(f"{value:.{DIGITS}g}")
