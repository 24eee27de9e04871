"""Samples in bands of rating, by which every fit reports its errors."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

BAND_EDGES = (1000, 1300, 1600, 1900, 2200, 2500)


def bands(
    values: NDArray[np.number], edges: Sequence[int] = BAND_EDGES
) -> Iterator[tuple[str, Mask]]:
    """Yield the name and the members of each band that has any, and then of all together."""
    for low, high in zip((0, *edges), (*edges, None), strict=True):
        members = (values >= low) & (values < (high or np.inf))
        if members.any():
            yield (f"{low}-{high - 1}" if high else f"{low}+"), members
    yield "All", np.ones(len(values), dtype=bool)
