"""Fitting a baseline to performances."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from plymill.events.screening.baseline import TERMS, Baseline, Measure, MeasureName, Spread
from plymill.events.screening.measure import (
    OUTCOMES,
    RATING_UNIT,
    Performance,
    chances,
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

    def prior(self, terms: Sequence[str]) -> Prior:
        return Prior(
            [self.weights.get(term, 0.0) for term in terms],
            [USUAL_WEIGHT_ERROR**-2 if term in self.weights else 1.0 for term in terms],
        )


# Near what 1,500 games of the Olympiad and the Grand Swisses give at depths 7 to 14.
USUAL: dict[MeasureName, _Usual] = {
    "match": _Usual(game=1.3, player=0.006, weights={"rating": 0.25, "rating_gap": 0.05}),
    "loss": _Usual(game=1.45, player=0.006, weights={"rating": -0.28, "rating_gap": -0.15}),
    "find": _Usual(game=1.2, player=0.006, weights={"rating": 0.12, "rating_gap": 0.0}),
}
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
    kept, models = performances, dict[MeasureName, Measure]()
    names = [name for name in USUAL if name != "find" or performances[0].games[0][0].glance]
    for _ in range(1 + MAX_REFITS):
        models = {name: _fit_measure(kept, name, models.get(name)) for name in names}
        baseline = Baseline(
            name=name,
            conditions=conditions,
            sample=sample,
            correlation=USUAL_CORRELATION,
            match=models["match"],
            loss=models["loss"],
            find=models.get("find"),
            find_correlation=USUAL_CORRELATION,
        )
        results = [(each, measure(each, baseline, in_fit=True)) for each in kept]
        usual = [(each, result) for each, result in results if result.z < OUTLIER_Z]
        if len(usual) == len(kept) or not is_enough([each for each, _ in usual]):
            break
        kept = [each for each, _ in usual]
    counted = [(len(each.games), result) for each, result in usual or results]
    correlation = _correlation([(games, each.match.z, -each.loss.z) for games, each in counted])
    of_finds = [
        (games, replace(each, correlation=correlation).z_quality, each.find.z)
        for games, each in counted
        if each.find
    ]
    found = {
        "correlation": correlation,
        "find_correlation": _correlation(of_finds) if of_finds else None,
    }
    return baseline.model_copy(update=found)


def _fit_measure(
    performances: Sequence[Performance], name: MeasureName, start: Measure | None
) -> Measure:
    outcome, usual = OUTCOMES[name], USUAL[name]
    games = [game for each in performances for game in zip(each.rows(), each.games, strict=True)]
    rows = [row for game_rows, _ in games for row in game_rows]
    terms = TERMS[: len(rows[0])]
    weights, inverse_hessian = fit_logistic(
        rows,
        [outcome(move) for _, game in games for move in game],
        usual.prior(terms),
        start.in_order if start else None,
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

    # A player's doubt is added when they are measured, so the spread must not hold it as well.
    per_point = weights[terms.index("rating")] / RATING_UNIT
    doubts = [(per_point * each.rating_doubt) ** 2 for each in performances]
    pairs = [math.comb(len(each.games), 2) for each in performances]
    doubt = dot(doubts, pairs) / max(1, sum(pairs))
    spread = _spread(squared_errors, sides, players, sum(pairs), doubt, usual)
    return Measure(
        weights=dict(zip(terms, map(_rounded, weights), strict=True)),
        spread=spread,
        covariance=_covariance(inverse_hessian, usual.prior(terms), spread, players),
    )


def _spread(
    of_moves: float,
    sides: Sequence[_Sums],
    players: Sequence[_Sums],
    pairs: int,
    doubt: float,
    usual: _Usual,
) -> Spread:
    """Estimate by moments. *of_moves* is the sum of the moves' squared errors."""
    (of_sides, side_slopes), (of_players, player_slopes) = _squares(sides), _squares(players)
    # The errors of two games by one player have the player's own level in common, and no more.
    shared = (of_players - of_sides) / (player_slopes - side_slopes) if pairs else 0.0
    player = max(0.0, _shrunk(shared - doubt, pairs, usual.player, USUAL_PAIRS))
    game = (of_sides - (player + doubt) * side_slopes) / of_moves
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


def _shrunk(measured: float, count: int, usual: float, usual_count: int) -> float:
    return (measured * count + usual * usual_count) / (count + usual_count)


def _correlation(players: Sequence[tuple[int, float, float]]) -> float:
    """*players* has each one's number of games and two z-scores."""
    # Weighed by games, since it is those with many who get a z-score.
    counts, scores = [each[0] for each in players], [each[1:] for each in players]
    # The ridge stands for some more players, who have the usual correlation.
    (of_first, _), (of_both, of_second) = outer_sum(scores, counts, [USUAL_SIDES] * 2)
    together = of_both + USUAL_SIDES * USUAL_CORRELATION
    return _rounded(max(0.0, together / math.sqrt(of_first * of_second)))


def _moves(performances: Sequence[Performance]) -> int:
    return sum(len(game) for each in performances for game in each.games)


def _rounded(value: float) -> float:
    """Maths libraries differ in a float's last bits. Rounding keeps those out of a baseline."""
    return float(f"{value:.{DIGITS}g}")
