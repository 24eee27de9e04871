"""Clocks as they are written, and the unit that the rest of a game gives a short one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from plymill.model.game import Notice
from plymill.reading.scores import PlayedMoves

UNREAD_CLOCK = "unread_clock"

MAX_CLOCK_SECONDS = 10**9
CENTISECOND = 0.01
# A bare number may count seconds, minutes, centiseconds or milliseconds.
_UNITS = (1.0, 60.0, CENTISECOND, 0.001)
# No player at a board has three hours, so "3:00" is minutes.
MOST_SECONDS_AT_A_BOARD = 3 * 3600 - 1
# Nobody is down to a sixtieth of the time within this many plies.
OPENING_PLIES = 40
# PGN counts seconds, but people write "90+30" and "40/120" for minutes.
LEAST_PLAIN_SECONDS = 180
LONG_INCREMENT = 10
HALF_AN_HOUR = 1800

_CLOCK = re.compile(r"(?:(?:([0-9]{1,5}):)?([0-9]{1,4}):)?([0-9]{1,9})(?:[.,]([0-9]{1,20}))?")
_PERIOD = re.compile(r"([0-9]{1,3}/)?([0-9]{1,7})(?:\+([0-9]{1,4}))?(?=:[0-9]{3}|:[0-9]+/|\Z)")
_IN_WORDS = re.compile(r"(?i)\bG/?([0-9]{1,3})|([0-9]{1,3}) ?(?:min|m\b|')")


@dataclass(frozen=True, slots=True)
class TimeControl:
    base: int
    increment: int = 0
    #: Whether the tag's number was taken for minutes.
    is_in_minutes: bool = False

    @property
    def may_be_seconds(self) -> bool:
        """Such as "120+10", which is as usual online as "60+10" is at a club."""
        return self.is_in_minutes and self.base % 3600 == 0 and 0 < self.increment < 30

    def gain_by(self, ply: int) -> int:
        return self.increment * (ply + 1) // 2

    def fits(self, ply: int, seconds: float) -> bool:
        """Say whether an early clock can show this. In Lichess's arenas one may start with half."""
        return self.base / 4 <= seconds <= self.most_by(ply)

    def most_by(self, ply: int) -> int:
        """Return more than any clock shows at *ply*. Later periods add less than the first."""
        return 2 * self.base + self.gain_by(ply)


def read_clocks(
    written: Mapping[int, str],
    time_control: str,
    play: PlayedMoves,
    usual_unit: float | None = None,
) -> tuple[dict[int, float], list[tuple[int, Notice]]]:
    """Return the seconds of each ply's clock, and a warning for those that the game leaves open.

    "1:30" is 5,400 seconds in a game of "5400+30", and 90 in one of "60+1". A bare number is in
    *usual_unit*, unless the time control shows another.
    """
    full: dict[int, float] = {}
    pairs: dict[int, float] = {}
    bare: dict[int, float] = {}
    for ply, text in written.items():
        # A line may have been broken after a colon.
        if parts := _CLOCK.fullmatch(text.replace(": ", ":")):
            hours, minutes, seconds, fraction = parts.groups()
            value = int(hours or 0) * 3600 + int(minutes or 0) * 60
            kind = bare if not minutes else full if hours or fraction else pairs
            kind[ply] = value + float(f"{seconds}.{fraction or 0}")
    if pairs:
        full |= _read_pairs(pairs, full, read_time_control(time_control))
    if bare and (unit := _unit_of_numbers(bare, read_time_control(time_control), usual_unit)):
        full |= {ply: value * unit for ply, value in bare.items()}
    clocks = {ply: round(value, 3) for ply, value in full.items() if value <= MAX_CLOCK_SECONDS}
    cause = "its form or its unit is not clear. Write h:mm:ss, or give the time control"
    return clocks, play.unread(UNREAD_CLOCK, cause, written, clocks)


def _read_pairs(
    pairs: dict[int, float], full: dict[int, float], control: TimeControl | None
) -> dict[int, float]:
    """Return the seconds of clocks such as "1:30", which may be minutes or hours."""
    first, in_hours = min(pairs), {ply: 60 * value for ply, value in pairs.items()}
    own = [ply for ply in full if (ply - first) % 2 == 0]
    if own:
        # Among full clocks, a short one has lost its hours unless its neighbour shows otherwise.
        nearest = full[min(own, key=lambda ply: abs(ply - first))]
        is_close = nearest / 2 <= in_hours[first] <= 2 * nearest
        return in_hours if is_close and max(in_hours.values()) <= 2 * max(full.values()) else pairs
    if control is None:
        return pairs if max(in_hours.values()) > MOST_SECONDS_AT_A_BOARD else {}
    if in_hours[first] > control.most_by(first):
        return pairs
    if control.may_be_seconds:
        # An increment of seconds shows at once in minutes and seconds, and hardly in hours.
        gains = any(
            each > control.base + control.gain_by(ply) + 60 for ply, each in in_hours.items()
        )
        return pairs if gains else {}
    return _hours_then_minutes(pairs, control) if first <= OPENING_PLIES else {}


def _hours_then_minutes(pairs: dict[int, float], control: TimeControl) -> dict[int, float]:
    """A digital clock goes over to minutes and seconds as time runs low, and back with more."""
    seconds: dict[int, float] = {}
    #: For each side that is down to minutes and seconds, its last clock.
    low: dict[int, float] = {}
    for ply, value in sorted(pairs.items()):
        fits = 60 * value <= control.most_by(ply)
        is_topped_up = value >= 60 and low.get(ply % 2, 0) >= HALF_AN_HOUR
        if fits and (ply % 2 not in low or is_topped_up):
            seconds[ply] = 60 * value
            low.pop(ply % 2, None)
        else:
            seconds[ply] = low[ply % 2] = value
    return seconds


def _unit_of_numbers(
    numbers: dict[int, float], control: TimeControl | None, usual: float | None
) -> float | None:
    first = min(numbers)
    if control is None or first > OPENING_PLIES:
        return usual
    # Programs, which have a usual unit, write their time controls in seconds.
    as_written = TimeControl(control.base // 60, control.increment)
    if usual and control.is_in_minutes and as_written.fits(first, numbers[first] * usual):
        return usual
    fitting = [unit for unit in _UNITS if control.fits(first, numbers[first] * unit)]
    return fitting[0] if len(fitting) == 1 and not control.may_be_seconds else usual


def read_time_control(tag: str) -> TimeControl | None:
    if period := _PERIOD.match(tag.replace(" ", "")):
        base, increment = int(period[2]), int(period[3] or 0)
        if base < LEAST_PLAIN_SECONDS and (period[1] or increment >= LONG_INCREMENT):
            return TimeControl(60 * base, increment, is_in_minutes=True) if base else None
        # "90" is a minute and a half online, and an hour and a half at a club.
        is_plain = base >= LEAST_PLAIN_SECONDS or (base and base % 60 == 0)
        return TimeControl(base, increment) if is_plain else None
    words = _IN_WORDS.search(tag)
    return TimeControl(60 * int(words[1] or words[2])) if words else None
