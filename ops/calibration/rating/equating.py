"""Linear equating: the same games get the same mean and spread of marks under every search."""

import numpy as np

from ops.calibration.bands import Floats, Mask
from ops.calibration.rating.samples import Numbers, Rows
from plymill.model.errors import InputError
from plymill.scoring.rating.constants import Search

# Fewer games in common than this would give a search a line that is mostly noise.
LEAST_PAIRED_GAMES = 20
# With this many of them on a scale, the games of other scales are not needed.
ENOUGH_PAIRED_GAMES = 50


def searches_of(rows: Rows, marks: Floats, own: Mask) -> list[Search]:
    """Return the line from each kind of search to the first, measured on *own* games if it can.

    Each is equated by way of the earlier kind with which it has the most games in common.
    """
    searches: list[Search] = []
    for number, kind in enumerate(rows.kinds):
        pairs = [_pairs(rows, number, other) for other in range(number or 1)]
        other = int(np.argmax([len(here) for here, _ in pairs]))
        here, there = pairs[other]
        if len(here) < LEAST_PAIRED_GAMES:
            raise InputError(
                f"At least {LEAST_PAIRED_GAMES} of the games with ({kind}) must be among those "
                f"with a commoner search, such as ({rows.kinds[0]})."
            )
        found, wanted = marks[here], marks[there]
        if searches:
            wanted = searches[other].offset + searches[other].slope * wanted
        every = np.ones(len(here), dtype=bool)
        mine = own[here] if own[here].sum() >= ENOUGH_PAIRED_GAMES else every
        # Games that come with evaluations may all be masters', which says little of the slope.
        wide = mine if kind.preset else every
        slope = round(wanted[wide].std() / found[wide].std(), 3)
        searches.append(
            Search(
                **kind._asdict(),
                depth=round(rows.depth[rows.search == number].mean(), 2),
                games=mine.sum(),
                offset=round(wanted[mine].mean() - slope * found[mine].mean()),
                slope=slope,
            )
        )
    return searches


def _pairs(rows: Rows, one: int, other: int) -> tuple[Numbers, Numbers]:
    """Return the rows of the games that both searches have."""
    these, those = np.flatnonzero(rows.search == one), np.flatnonzero(rows.search == other)
    _, here, there = np.intersect1d(rows.game[these], rows.game[those], return_indices=True)
    return these[here], those[there]


def equated(rows: Rows, marks: Floats, searches: list[Search]) -> Floats:
    offsets, slopes = np.array([(each.offset, each.slope) for each in searches])[rows.search].T
    found: Floats = offsets + slopes * marks
    return found
