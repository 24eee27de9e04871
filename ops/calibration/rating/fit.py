"""From rated games to the constants of the rating estimate."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ops.calibration.bands import Floats, Mask
from ops.calibration.rating.curve import curve_of, noise_and_style, one_game_curve
from ops.calibration.rating.equating import equated, searches_of
from ops.calibration.rating.regression import Regressions
from ops.calibration.rating.samples import Rows
from plymill.model.choices import RatingScale
from plymill.model.errors import InputError
from plymill.scoring.rating.constants import Constants, Formula, GapFit, ScaleFit
from plymill.scoring.rating.marks import Mark

# A source with more than this share of a scale's games is left out in parts.
BIGGEST_FOLD, PARTS = 1 / 3, 5
# One event's games share its year, clock and field, so in a curve they weigh like so many at most.
EVENT_GAMES = 80
# So many of a scale's features keep their weights: those that move its marks the most.
KEPT_FEATURES = 2000
# On traits of unit variance, so it weighs like this many games.
GAP_RIDGE = 300
# These belong to the game, and differ between its sides only by who moved last.
SHARED_TRAITS = frozenset(
    {
        "length",
        "early_lead",
        "middle_lead",
        "last_lead",
        "middlegame_material_gap",
        "endgame_material_gap",
    }
)


@dataclass(frozen=True, slots=True)
class Calibration:
    constants: Constants
    #: Each evaluated row's level, from a fit without its source, and its gap.
    levels: Floats
    gaps: Floats

    def mark(self, row: int, scale: RatingScale) -> Mark:
        return Mark(scale, round(self.levels[row]), round(self.gaps[row]))


def calibrated(rows: Rows) -> Calibration:
    for scale in RatingScale:
        if len({*rows.source[rows.evaluated(scale)]}) < 2:
            raise InputError(
                f"The {scale} scale needs rated games with evaluations from two `Source` tags."
            )
    regressions = Regressions(rows)
    gap, gaps = _gap_fit(rows)
    scales, levels = {}, np.zeros(len(gaps))
    for scale in RatingScale:
        own = rows.evaluated(scale)
        scales[scale], unseen = _scale_fit(rows, scale, regressions, gaps, gap.noise)
        levels[own] = unseen[own]
    return Calibration(Constants(typical=rows.typical, gap=gap, scales=scales), levels, gaps)


def _gap_fit(rows: Rows) -> tuple[GapFit, Floats]:
    among = rows.search >= 0
    names = [name for name in rows.typical if name not in SHARED_TRAITS]
    differences = rows.differences[:, np.isin([*rows.typical], names)]
    deviation = differences[among].std(axis=0).clip(min=1e-6)
    columns, gap, weight = differences[among] / deviation, rows.gap[among], rows.weight[among]
    columns = columns - np.average(columns, 0, weight)
    gram = (columns.T * weight) @ columns + GAP_RIDGE * np.eye(len(deviation))
    weights = np.linalg.solve(gram, columns.T @ (weight * gap)) / deviation
    base, slope = _line(gap, differences[among] @ weights, weight)
    gaps = (differences @ weights - base) / slope
    fit = GapFit(
        intercept=round(-base / slope),
        weights=dict(zip(names, (weights / slope).round(1), strict=True)),
        noise=round((gaps - rows.gap)[among].std()),
    )
    return fit, gaps


def _line(ratings: Floats, shrunk: Floats, weight: Floats) -> tuple[float, float]:
    """Return the intercept and the slope by which a regression draws ratings to the middle."""
    slope, base = np.polyfit(ratings, shrunk, 1, w=np.sqrt(weight))
    return float(base), float(slope)


def _scale_fit(
    rows: Rows, scale: RatingScale, regressions: Regressions, gaps: Floats, gap_noise: float
) -> tuple[ScaleFit, Floats]:
    own = rows.evaluated(scale)
    level, weight, players = rows.level[own], rows.weight[own], rows.players[own]
    weights, unseen = _weights_and_unseen(rows, scale, regressions)
    centre = rows.features[own].mean(axis=0) @ weights
    seen = rows.features @ weights - centre
    base, slope = _line(level, equated(rows, unseen, searches_of(rows, seen, own))[own], weight)
    # Stretched, the marks rise by a point for each point of rating.
    searches = searches_of(rows, (seen - base) / slope, own)
    marks = equated(rows, (unseen - base) / slope, searches)

    once = rows.once(own)
    curve = curve_of(level, marks[own], _with_events_capped(rows, own), players, once[own])
    mark_at = np.vectorize(curve.mark_at)
    noise, style = noise_and_style(marks[once] - mark_at(rows.level[once]), rows.players[once])
    due = mark_at(level)
    gap_spread = np.sqrt(np.mean(rows.gap[own] ** 2))
    # An estimate stands this far from the level of its game.
    leads = gaps[own] / 2 * gap_spread**2 / (gap_spread**2 + gap_noise**2)
    sides = (rows.ratings[own] - np.outer(leads, (1, -1))).ravel()
    fit = ScaleFit(
        games=once.sum(),
        searches=sorted(searches, key=lambda search: search.depth),
        curve=curve,
        one_game=one_game_curve(marks[own].repeat(2), sides, weight.repeat(2) / 2),
        usual=round(float(np.average(due, 0, weight))),
        spread=round(due.std()),
        noise=round(noise),
        style=round(style),
        gap_spread=round(gap_spread),
        level=Formula(
            intercept=round(-(centre + base) / slope),
            weights={
                name: round(each / slope, 1)
                for name, each in zip(rows.names, weights, strict=True)
                if each
            },
        ),
    )
    return fit, marks


def _with_events_capped(rows: Rows, own: Mask) -> Floats:
    weight, source = rows.weight[own], np.unique(rows.source[own], return_inverse=True)[1]
    cap = (EVENT_GAMES / np.bincount(source, weight)[source]).clip(max=1)
    return np.where(rows.is_of_one_event[own], cap * weight, weight)


def _weights_and_unseen(
    rows: Rows, scale: RatingScale, regressions: Regressions
) -> tuple[Floats, Floats]:
    """Return the weights, and what each row gets above the mean from a fit without its source."""
    features = rows.features[rows.evaluated(scale)]
    mean = features.mean(axis=0)
    variance = (features**2).mean(axis=0) - mean**2

    def pruned(left_out: Mask) -> Floats:
        weights = regressions.weights(scale, left_out)
        weights[np.argsort(weights**2 * variance)[:-KEPT_FEATURES]] = 0
        return weights

    unseen = np.zeros(len(rows.game))
    for fold in _folds(rows, scale):
        weights = pruned(fold)
        unseen[fold] = rows.features[fold] @ weights - mean @ weights
    return pruned(np.zeros(len(unseen), dtype=bool)), unseen


def _folds(rows: Rows, scale: RatingScale) -> Iterator[Mask]:
    sources, counts = np.unique(rows.source[rows.evaluated(scale)], return_counts=True)
    for source, count in zip(sources, counts, strict=True):
        whole = (rows.scale == scale.value) & (rows.source == source)
        parts = PARTS if count > BIGGEST_FOLD * counts.sum() else 1
        yield from (whole & (rows.game % parts == part) for part in range(parts))
