"""A time control as arbiters write it: in PGN's form, in the American one, or in a sentence."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from plymill.reading.clocks import LEAST_PLAIN_SECONDS, LONG_INCREMENT

MINUTE, HOUR = 60, 3600
MOST_INCREMENT = 120
# In "40/2, SD/1" and "1:30", so small a number counts hours.
MOST_HOURS = 2
# The first period has from 20 to 60 moves, and an increment is seldom above 15 seconds.
_MOVES, _SHORT_INCREMENTS = range(20, 61), range(3, 16)

_WORDS = {"half an hour": "30 min", "an hour": "1 h", "one hour": "1 h", "two hours": "2 h"}
_MARKS = str.maketrans("\u2032\u2019\u00b4`\u2033\u201d", "''''\"\"")
_UNIT = (
    r"""(?:(?P<s>''|"|se[ckg]|s\b)|(?P<m>'|min|mn|m(?![a-z]))"""
    r"|(?P<h>h(?![a-z])|ho?u?r|heur|st[du]|or[ae]\b|uur))"
)
_MOVE = r"(?:moves?|z[uü]e?g\w*|coups?|jugadas?|movimientos?|moss[ae]|zet\w*|lances?)\b"
_MOVE_COUNT = re.compile(
    rf"[0-9]+(?:st|th|\.)? ?{_MOVE}|{_MOVE} ?#?[0-9]+(?![0-9]| ?{_UNIT})"
    r"|(?:(?<=['h])|(?<=min)|(?<=min\.)) ?[/x] ?[0-9]+"
)
_SLASH = re.compile(r"([0-9]+) ?/ ?([0-9]+)")
_FACE = re.compile(r"(?<![0-9+/:])([0-9]{1,2}):([0-9]{2})(:[0-9]{2})?(?![0-9/])")
_HOURS_AND_MINUTES = re.compile(r"([0-9]) ?h ?([0-9]{2})(?![0-9]) ?(?:min|mn|m\b|')?")
_AMOUNT = re.compile(
    r"(?:(?P<delay>(?<![a-z])(?:d|i|inc\w*|delay|bonus)(?: of)?)|(?P<plus>\+|plus)"
    r"|(?P<period>^|(?<![a-z])(?:g|sd|game|in|then)|[@:]))?[ ./]{0,3}"
    rf"(?P<number>[0-9]{{1,7}}(?:[.,][0-9](?![0-9]))?)[ -]?{_UNIT}?(?P<more>(?= ?\+))?"
)
_PLAIN = re.compile(r"([0-9]{1,3})(?: ?\+ ?([0-9]{1,3}))?")


@dataclass(frozen=True, slots=True)
class Rate:
    """In seconds. A delay counts as an increment."""

    first_period: float
    total: float
    increment: float = 0
    #: False where the text gives the time for some moves, and none for the rest.
    is_whole: bool = True

    @property
    def minutes(self) -> float:
        """What each player has for 60 moves."""
        return self.total / MINUTE + self.increment


@lru_cache(maxsize=256)
def read_rates(text: str) -> tuple[Rate, ...]:
    """Return what *text* may mean, the likelier first. Only a short form can mean two things.

    >>> [[rate.minutes for rate in read_rates(text)] for text in ("G/25 d5", "60+5", "slow")]
    [[30.0], [6.0, 65.0], []]
    """
    text = text.strip().lower().translate(_MARKS)
    if (plain := _PLAIN.fullmatch(text)) and 0 < (base := int(plain[1])) <= LEAST_PLAIN_SECONDS:
        increment = int(plain[2] or 0)
        # PGN counts seconds, but people write "90+30" and "15+10".
        in_minutes = base % MINUTE or (increment >= LONG_INCREMENT and base < LEAST_PLAIN_SECONDS)
        units = (MINUTE, 1) if in_minutes else (1, MINUTE)
        return tuple(Rate(base * unit, base * unit, increment) for unit in units)
    if not (rate := _rate(text)):
        return ()
    face = _FACE.match(text)
    if face and not face[3] and int(face[1]) <= MOST_HOURS:
        return rate, replace(rate, first_period=rate.total / MINUTE, total=rate.total / MINUTE)
    return (rate,)


def _rate(text: str) -> Rate | None:
    for words, figures in _WORDS.items():
        text = text.replace(words, figures)
    text = _FACE.sub(_face_in_minutes, text)
    text = _HOURS_AND_MINUTES.sub(lambda each: f"{60 * int(each[1]) + int(each[2])} min", text)
    text, counts = _MOVE_COUNT.subn(" ", _SLASH.sub(_without_moves, text))
    periods: list[float] = []
    increments: list[float] = []
    for found in _AMOUNT.finditer(text):
        number = float(found["number"].replace(",", "."))
        is_followed = found["more"] is not None
        if found["h"] or found["m"]:
            periods.append(number * (HOUR if found["h"] else MINUTE))
        elif found["s"] or found["delay"] or (found["plus"] and not is_followed):
            (increments if number <= MOST_INCREMENT else periods).append(number)
        elif found["period"] is not None or is_followed:
            is_in_hours = number <= MOST_HOURS and "@" in text
            in_seconds = number >= LEAST_PLAIN_SECONDS
            periods.append(number * (1 if in_seconds else HOUR if is_in_hours else MINUTE))
    if not any(periods):
        return None
    # "From move 1" is about the increment, and leaves no period open.
    is_limited = "@" in text or (counts and not increments)
    is_whole = len(periods) > 1 or not is_limited
    return Rate(periods[0] or sum(periods), sum(periods), next(iter(increments), 0), is_whole)


def _face_in_minutes(face: re.Match[str]) -> str:
    has_hours = face[3] or int(face[1]) <= MOST_HOURS
    return f"{60 * int(face[1]) + int(face[2]) if has_hours else face[1]} min"


def _without_moves(pair: re.Match[str]) -> str:
    """Return the time in "40/90" or "90/40" behind an @. "15/10" has an increment, and no moves."""
    first, second = int(pair[1]), int(pair[2])
    if second in _SHORT_INCREMENTS or (first < _MOVES.start and second <= MOST_INCREMENT):
        return f"{first}+{second}"
    return f"@{first if first not in _MOVES and second in _MOVES else second}"
