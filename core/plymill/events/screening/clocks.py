"""How long moves took, beside how hard they were. The arbiter sees it, and z does not."""

from collections.abc import Iterable, Sequence
from heapq import nlargest
from statistics import median, median_low

from plymill.events.screening.report import ClockUse

#: In seconds. A clock that gains more than the last has been given the next period's time.
USUAL_INCREMENTS = (0, 2, 3, 5, 10, 15, 20, 30, 45, 60)
# A relay that reads a clock late makes a move or two of a game seem to gain too much.
MISREAD_MOVES = 2
# Clocks are rounded, so 31 seconds may be gained where 30 are given.
ROUNDING_SHARE = 0.1
LEAST_TIMED_MOVES = 40

Clocks = Sequence[float | None]


def increment_of(games: Iterable[Clocks]) -> int:
    """Return the increment of games at one time control, which events seldom state.

    A few moves are nearly always played at once, so they gain about all of it.

    >>> increment_of([[5400, 5400, 5429, 5428, 5485, 5457, 5300, 5486]])
    30
    >>> increment_of([[180, 180, 181, 181, 182, 170]])
    2
    """
    most = []
    for clocks in games:
        gains = [each for each in _gains(clocks) if each and each <= USUAL_INCREMENTS[-1]]
        most += nlargest(MISREAD_MOVES + 1, gains)[-1:]
    gain = median_low(most or [0])
    return next(each for each in USUAL_INCREMENTS if each * (1 + ROUNDING_SHARE) >= gain)


def seconds_spent(clocks: Clocks, increment: int) -> list[float | None]:
    """Return the seconds that each move took, where the clocks tell.

    >>> seconds_spent([5400, 5400, 5430, 5310, None, 5300], 30)
    [None, None, 0, 120, None, 40]

    A reading that is too low makes one move seem slow, and the next gain more than it can.

    >>> seconds_spent([1200, 900, 1174, 890, 195, 880, 840, 870], 30)[2::2]
    [56, None, None]
    """
    gains = _gains(clocks)
    # A board that is not wired to its clock, or whose relay has stopped, shows the same time.
    stuck = {
        ply
        for ply, (earlier, gain) in enumerate(zip(gains, gains[2:], strict=False), 2)
        if earlier == gain == 0 and (increment or not any(gains))
    }
    impossible = {ply for ply, gain in enumerate(gains) if gain and gain > increment + 1}
    misread = {ply + step for ply in stuck | impossible for step in (-2, 0, 2)}
    return [
        None if gain is None or ply in misread else max(0, increment - gain)
        for ply, gain in enumerate(gains)
    ]


def _gains(clocks: Clocks) -> list[float | None]:
    return [
        None if earlier is None or left is None else left - earlier
        for earlier, left in zip([None, None, *clocks], clocks, strict=False)
    ]


def clock_use(timed: Sequence[tuple[float, float]]) -> ClockUse | None:
    """*timed* has each move's chance of being found, and its seconds."""
    if len(timed) < LEAST_TIMED_MOVES:
        return None
    seconds, half = [spent for _, spent in sorted(timed)], len(timed) // 2
    return ClockUse(easy=round(median(seconds[half:])), hard=round(median(seconds[:half])))
