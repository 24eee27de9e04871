"""The weights that turn a game's features into its level, by ridge regression."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, lsqr

from ops.calibration.bands import Floats, Mask
from ops.calibration.rating.samples import Rows
from plymill.model.choices import RatingScale

# Each weighs like this many games, on a column of unit variance.
TRAIT_RIDGE, LESSON_RIDGE = 250, 10
# As those, for a pattern whose standard deviation is the usual one. It grows as that shrinks, so a
# rare pattern needs more evidence.
PATTERN_RIDGE, USUAL_DEVIATION = 12_000, 0.005
TOLERANCE = 1e-4


def ridge(rows: Rows, among: Mask, lessons: Floats | None = None) -> Floats:
    """Return the weights that fit the games *among* these.

    *lessons* are weights from other games, a set to a column. Each set enters as one more
    feature, so a small sample borrows from it as far as it holds there.
    """
    features, weight = rows.features[among], rows.weight[among]
    mean = weight @ features / weight.sum()
    deviation = np.sqrt((weight @ features**2 / weight.sum() - mean**2).clip(min=0))
    deviation[np.isclose(deviation, 0, atol=1e-6)] = np.inf
    is_trait = np.arange(len(mean)) < len(rows.typical)
    priors = np.where(
        is_trait,
        1 / (np.sqrt(TRAIT_RIDGE) * deviation),
        1 / np.sqrt(PATTERN_RIDGE * USUAL_DEVIATION * deviation),
    )
    lessons = np.zeros((len(mean), 0)) if lessons is None else lessons
    lessons = lessons / (np.sqrt(LESSON_RIDGE) * (features @ lessons).std(axis=0).clip(min=1))
    basis = sparse.hstack([sparse.diags_array(priors), sparse.csr_array(lessons)], format="csr")
    # Each search has an intercept of its own.
    groups = np.unique(rows.search[among], return_inverse=True)[1]
    members = sparse.csr_array((np.ones(len(groups)), (np.arange(len(groups)), groups)))
    means = sparse.diags_array(1 / (members.T @ weight)) @ (members.T * weight)
    root = np.sqrt(weight)

    def centred(values: Floats) -> Floats:
        found: Floats = values - members @ (means @ values)
        return found

    columns = features @ basis
    design = LinearOperator(
        columns.shape,
        matvec=lambda weights: root * centred(columns @ weights),
        rmatvec=lambda errors: columns.T @ (weight * centred(errors / root)),
    )
    solved = lsqr(design, root * centred(rows.level[among]), 1, TOLERANCE, TOLERANCE)[0]
    weights: Floats = basis @ solved
    return weights


class Regressions:
    """A scale's fit learns from the other scales' fits, and from games without evaluations."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._parts = [
            part
            for scale in RatingScale
            for part in (rows.evaluated(scale), (rows.scale == scale.value) & (rows.search < 0))
            if part.any()
        ]
        self._lessons = [ridge(rows, part) for part in self._parts]

    def weights(self, scale: RatingScale, left_out: Mask) -> Floats:
        own = self._rows.evaluated(scale)
        lessons = [
            ridge(self._rows, part & ~left_out) if (part & left_out).any() else lesson
            for part, lesson in zip(self._parts, self._lessons, strict=True)
            if (part & ~left_out & ~own).any()
        ]
        return ridge(self._rows, own & ~left_out, np.column_stack(lessons) if lessons else None)
