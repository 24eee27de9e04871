"""A logistic regression for each measure, and what each kind of search adds to it."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from ops.calibration.bands import Floats
from ops.calibration.norms.sides import Sample, by_player
from plymill.model.errors import InputError
from plymill.players.comparison import Comparison, Rated
from plymill.players.measures import MEASURES, Measure, Section
from plymill.players.norms import Norm, Norms, Search, Shift

BASE: Search = "shallow"
#: An account's games weigh at most this many, and so do its opponents' sides of them. Else a few
#: accounts' habits, and their choice of games to keep, would be the norm.
MOST_GAMES, MOST_AGAINST = 5, 25
#: A measure has a norm if this many sides bear on it, and a search if this many are paired.
LEAST_SIDES = 20
#: Standard deviations beforehand, as logits: of a weight; of a kind of error's weight about that
#: of all errors; and of a search's offset about that of the measure's kind.
WEIGHT_PRIOR, KIND_PRIOR, OFFSET_PRIOR = 2.0, 0.3, 0.15
#: Having White is known to be worth little: a point or two in a hundred games.
COLOR_TERM, COLOR_PRIOR = 3, 0.05
#: The spread is measured on players with this many games. They are too few to show that it is nil.
SPREAD_GAMES, ASSUMED_SPREAD, LEAST_SPREAD = 10, 0.2, 0.1
DECIMALS = 4


def fit_norms(samples: Sequence[Sample]) -> Norms:
    base = [each for each in samples if each.facts.search == BASE]
    rated = [each for each in base if each.facts.rating]
    if len(rated) < LEAST_SIDES:
        raise InputError("The fit needs rated Lichess blitz and rapid games, searched to depth 9.")
    pairs = _pairs(base, samples)
    errors = _fit(MEASURES["errors"], rated, pairs, None)
    fitted = {
        key: _fit(measure, rated, pairs, errors if _is_kind_of_error(measure) else None)
        for key, measure in MEASURES.items()
    }
    measures = {key: norm for key, norm in fitted.items() if norm}
    return Norms(
        games=len({each.facts.digest for each in rated}),
        engines=sorted({each.engine for each in rated if each.engine}),
        spreads={
            section: round(_spread(section, rated, measures), DECIMALS)
            for section in dict.fromkeys(each.section for each in MEASURES.values() if each.advice)
        },
        measures=measures,
    )


Pairs = dict[Search, list[tuple[Sample, Sample]]]


def _pairs(base: Sequence[Sample], samples: Sequence[Sample]) -> Pairs:
    """Return the sides that another search has too, each beside itself under the base search."""
    known = {each.key: each for each in base}
    pairs: Pairs = {}
    for each in samples:
        if each.facts.search and each.facts.search != BASE and each.key in known:
            pairs.setdefault(each.facts.search, []).append((known[each.key], each))
    return dict(sorted(pairs.items()))


def _is_kind_of_error(measure: Measure) -> bool:
    return measure.unit == "per_100_moves" and measure.key != "errors"


def _counts(samples: Sequence[Sample], *keys: str) -> Floats:
    return np.array([sum(each.facts.counts.get(key, 0) for key in keys) for each in samples])


def _fit(measure: Measure, rated: Sequence[Sample], pairs: Pairs, like: Norm | None) -> Norm | None:
    own = [each for each in rated if measure.whole in each.facts.counts]
    if len(own) < LEAST_SIDES:
        return None
    games = Counter(each.player for each in rated)
    against = Counter(each.facts.opponent for each in rated)
    weight = np.array(
        [
            min(1, MOST_GAMES / games[each.player], MOST_AGAINST / against[each.facts.opponent])
            for each in own
        ]
    )
    terms = np.array([each.facts.setting(each.facts.rating or 0).terms() for each in own])
    part, whole = _counts(own, measure.key), _counts(own, measure.whole)
    mean = (weight @ part + 0.5) / (weight @ whole + 1)
    prior = np.array([logit(mean), *(like.weights[1:] if like else [0] * (terms.shape[1] - 1))])
    precision = np.full(len(prior), (KIND_PRIOR if like else WEIGHT_PRIOR) ** -2)
    precision[0], precision[COLOR_TERM] = WEIGHT_PRIOR**-2, COLOR_PRIOR**-2

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits, away = terms @ weights, weights - prior
        value = weight @ (whole * np.logaddexp(0, logits) - part * logits)
        slope = terms.T @ (weight * (whole * expit(logits) - part))
        return value + precision @ away**2 / 2, slope + precision * away

    weights = minimize(loss, prior, jac=True).x
    share = expit(terms @ weights)
    variance = whole * share * (1 - share)
    # An event that was never seen would seem to have no variance.
    dispersion = (weight @ (part - whole * share) ** 2 + 1) / (weight @ variance + 1)
    hessian = terms.T @ (terms * (weight * variance / dispersion)[:, None]) + np.diag(precision)
    error = math.sqrt(np.einsum("ij,jk,ik->i", terms, np.linalg.inv(hessian), terms).mean())
    offsets = {BASE: (0.0, 0.0)} | {
        search: found for search, sides in pairs.items() if (found := _offset(measure, sides))
    }
    return Norm(
        weights=[round(each, DECIMALS) for each in weights],
        searches={
            search: Shift(
                offset=round(offset, DECIMALS), error=round(math.hypot(error, doubt), DECIMALS)
            )
            for search, (offset, doubt) in offsets.items()
        },
        dispersion=round(dispersion, DECIMALS),
    )


def _offset(measure: Measure, pairs: Sequence[tuple[Sample, Sample]]) -> tuple[float, float] | None:
    """Return the offset and its error. A rare error borrows from all of its kind."""
    if sum(measure.whole in other.facts.counts for _, other in pairs) < LEAST_SIDES:
        return None
    prior = 0.0
    if measure.section in ("allowed", "missed"):
        kind = [key for key, each in MEASURES.items() if each.section == measure.section]
        prior, _ = _difference(pairs, kind, measure.whole)
    elif _is_kind_of_error(measure):
        prior, _ = _difference(pairs, ["errors"], "moves")
    offset, variance = _difference(pairs, [measure.key], measure.whole)
    trust = OFFSET_PRIOR**2 / (OFFSET_PRIOR**2 + variance)
    return prior + trust * (offset - prior), math.sqrt(trust * variance)


def _difference(
    pairs: Sequence[tuple[Sample, Sample]], parts: Sequence[str], whole: str
) -> tuple[float, float]:
    """Return how much the other search raises the logit of the same sides, and the variance."""
    logits, residuals, rarity = [], [], 0.0
    for sides in zip(*pairs, strict=True):
        part, total = _counts(sides, *parts), _counts(sides, whole)
        share = (part.sum() + 0.5) / (total.sum() + 1)
        information = (total.sum() + 1) * share * (1 - share)
        logits.append(float(logit(share)))
        residuals.append((part - total * share) / information)
        if MEASURES[parts[0]].unit == "per_100_moves":
            # Two searches that agree on one error, or on none, have shown little.
            rarity += information**-2
    return logits[1] - logits[0], float(((residuals[1] - residuals[0]) ** 2).sum() + rarity)


def _spread(section: Section, rated: Sequence[Sample], norms: dict[str, Norm]) -> float:
    """Return how much more players differ from their norms than chance would make them."""
    deviations = [
        found
        for games in by_player(rated, SPREAD_GAMES).values()
        for own in [[Rated.at(game, None) for game in games]]
        for key, measure in MEASURES.items()
        if measure.advice
        and measure.section == section
        and (found := Comparison.of(measure, own, norms.get(key)).deviation)
    ]
    # The assumption counts as one measure of one player, known exactly.
    excess = [ASSUMED_SPREAD**2, *(each.logit**2 - each.error**2 for each in deviations)]
    errors = np.array([0, *(each.error for each in deviations)])
    variance = np.average(excess, weights=(ASSUMED_SPREAD**2 + errors**2) ** -2)
    return math.sqrt(max(LEAST_SPREAD**2, variance))
