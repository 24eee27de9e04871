"""How fast a game was played, in Lichess's classes."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from plymill.model.tags import site_of
from plymill.reading.clocks import read_time_control

Speed = Literal["bullet", "blitz", "rapid", "classical", "daily"]

# Lichess's bounds on the seconds that each player has for 40 moves.
MOVES = 40
BOUNDS: dict[Speed, int] = {"bullet": 180, "blitz": 480, "rapid": 1500}

_DAILY = re.compile(r"1/[0-9]{5,}")
_SECONDS = re.compile(r"([0-9]{1,3})(?:\+([0-9]{1,3}))?")


def time_control(tags: Mapping[str, str]) -> tuple[int, int] | None:
    """Return the seconds at the start, and the increment."""
    tag = tags.get("TimeControl", "")
    # The sites count seconds, where a club's "90+30" counts minutes.
    if site_of(tags) and (found := _SECONDS.fullmatch(tag)):
        return int(found[1]), int(found[2] or 0)
    control = read_time_control(tag)
    return (control.base, control.increment) if control else None


def speed_of(tags: Mapping[str, str]) -> Speed | None:
    """Return the class of a game's `TimeControl` tag.

    >>> [speed_of({"TimeControl": tag}) for tag in ("60", "180+2", "600", "90+30", "1/86400", "?")]
    ['bullet', 'blitz', 'rapid', 'classical', 'daily', None]
    """
    tag = tags.get("TimeControl", "")
    if _DAILY.fullmatch(tag) or (tag == "-" and site_of(tags)):
        return "daily"
    if not (control := time_control(tags)):
        return None
    seconds = control[0] + MOVES * control[1]
    return next((speed for speed, bound in BOUNDS.items() if seconds < bound), "classical")


def time_spent(clocks: Sequence[float | None], tags: Mapping[str, str]) -> list[float | None]:
    """Return the seconds that each move took, where the clocks and the time control tell.

    A side's first move has none, as the sites start its clock only afterwards.

    >>> time_spent([180, 180, 172, None, 174, 150], {"TimeControl": "180+2"})
    [None, None, 10, None, 0, None]
    """
    spent: list[float | None] = [None] * len(clocks)
    if not (control := time_control(tags)):
        return spent
    base, increment = control
    # Later periods may have another increment.
    periods = tags["TimeControl"].split(":")
    first_period = re.match(r"([0-9]{1,3})/", periods[0]) if len(periods) > 1 else None
    is_uniform = len({period.partition("+")[2] for period in periods}) == 1
    known = 2 * int(first_period[1]) - 2 if first_period and not is_uniform else len(clocks)
    for at, (earlier, left) in enumerate(zip(clocks, clocks[2:known], strict=False), 2):
        if earlier is not None and left is not None:
            # In Lichess's arenas, a player may give up half of the time and the increment.
            is_berserk = site_of(tags) == "lichess.org" and clocks[at % 2] == base / 2
            seconds = earlier - left + (0 if is_berserk else increment)
            # Clocks are rounded to seconds. One that gains more was given time.
            spent[at] = max(seconds, 0) if seconds >= -1 else None
    return spent
