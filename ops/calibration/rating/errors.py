"""How far estimates lie from true ratings, as cells of a table."""

from collections.abc import Sequence

import numpy as np

from ops.calibration.bands import Floats, Mask
from plymill.model.record import RatingEstimate

ERROR_HEADS = ("Error", "Bias", "Interval holds")


def errors(estimates: Sequence[RatingEstimate], ratings: Floats, among: Mask) -> list[str]:
    """Return how many are *among*, and then a cell for each of `ERROR_HEADS`."""
    value, low, high = np.array([(each.value, each.low, each.high) for each in estimates])[among].T
    true = ratings[among]
    return [
        f"{len(true):,}",
        f"{abs(value - true).mean():.0f}",
        f"{(value - true).mean():+.0f}",
        f"{((low <= true) & (true <= high)).mean():.0%}",
    ]
