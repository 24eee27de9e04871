"""How fast a game was played, in Lichess's classes."""

import re
from collections.abc import Mapping
from typing import Literal

from plymill.reading.clocks import read_time_control

Speed = Literal["bullet", "blitz", "rapid", "classical", "daily"]

# Lichess's bounds on the seconds that each player has for 40 moves.
MOVES = 40
BOUNDS: dict[Speed, int] = {"bullet": 180, "blitz": 480, "rapid": 1500}

_DAILY = re.compile(r"1/[0-9]{5,}")
_SECONDS = re.compile(r"([0-9]{1,3})(?:\+([0-9]{1,3}))?")
_SITES = re.compile(r"(?i)(https?://)?(www\.)?(lichess\.org|chess\.com)(?!/(broadcast|study))")


def site_of(tags: Mapping[str, str]) -> str | None:
    """Return `lichess.org` or `chess.com` for a game that was played there."""
    found = _SITES.match(tags.get("Site", ""))
    return found[3].lower() if found else None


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
