"""How long moves took, beside how hard they were. The arbiter sees it, and z does not."""

from collections.abc import Sequence
from statistics import median

from plymill.events.screening.report import ClockUse

# A clock that gains more than this has been given the next period's time.
MOST_INCREMENT_SECONDS = 60
LEAST_TIMED_MOVES = 40


def seconds_spent(clocks: Sequence[float | None]) -> list[float | None]:
    """Return the seconds that each move took, where the clocks tell.

    Events seldom state their increment. Some move is nearly always played at once, so the most
    that a clock gains stands in for it.

    >>> seconds_spent([5400, 5400, 5430, 5310, None, 7000])
    [None, None, 0, 120, None, None]
    """
    gains = [
        None if earlier is None or left is None else left - earlier
        for earlier, left in zip([None, None, *clocks], clocks, strict=False)
    ]
    known = [
        each if each is not None and each <= MOST_INCREMENT_SECONDS else None for each in gains
    ]
    increment = max([0, *(each for each in known if each)])
    # A board that was not wired to its clock shows the same time throughout.
    return [increment - each if each is not None and any(known) else None for each in known]


def clock_use(timed: Sequence[tuple[float, float]]) -> ClockUse | None:
    """*timed* has each move's chance of being found, and its seconds."""
    if len(timed) < LEAST_TIMED_MOVES:
        return None
    seconds, half = [spent for _, spent in sorted(timed)], len(timed) // 2
    return ClockUse(easy=round(median(seconds[half:])), hard=round(median(seconds[:half])))
