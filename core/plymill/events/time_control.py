"""Which of FIDE's lists an event's games belong on, going by their TimeControl tags."""

import re
from collections.abc import Iterator, Sequence

from plymill.events.entries import Entry, usual_tag
from plymill.events.pairings import Pairing
from plymill.events.report import Fault
from plymill.games.faults import quote
from plymill.ratings.fide import TimeControl

# FIDE's bounds on the minutes that each player has for 60 moves.
MOST_BLITZ_MINUTES = 10
LEAST_STANDARD_MINUTES = 60

_PERIOD = re.compile(r"(?:[0-9]{1,3}/)?([0-9]{1,6})(?:\+([0-9]{1,4}))?")
# As a broadcast has it: "15 min + 10 sec / move".
_IN_WORDS = re.compile(
    r"([0-9]{1,3}) ?(?:min|m\b|')(?:[^0-9]*([0-9]{1,2}) ?[s'\"])?", re.IGNORECASE
)
_LEAST_SECONDS = 180
_LONG_INCREMENT = 10


def infer_time_control(entries: Sequence[Entry], name: str) -> tuple[TimeControl, str]:
    """Return the time control, and what it is taken from."""
    tag = usual_tag(entries, "TimeControl") or ""
    if tagged := time_control_of(tag):
        return tagged, f"from the TimeControl tag {quote(tag)}"
    why = f"the TimeControl tag {quote(tag)} is not understood" if tag else "the games state none"
    named = [each for each in TimeControl if re.search(rf"\b{each}\b", name, re.IGNORECASE)]
    if len(named) == 1:
        return named[0], f"assumed from the event's name, since {why}"
    return TimeControl.STANDARD, f"assumed, since {why}"


def time_control_of(tag: str) -> TimeControl | None:
    """Return the list that a TimeControl *tag* stands for.

    >>> [str(time_control_of(tag)) for tag in ("40/5400+30:1800+30", "15+10", "3 min + 2 sec")]
    ['standard', 'rapid', 'blitz']
    """
    periods = [_PERIOD.fullmatch(period) for period in tag.replace(" ", "").split(":")]
    if first := periods[0]:
        base, increment = sum(int(each[1]) for each in periods if each), int(first[2] or 0)
        # PGN counts seconds, but people write "90+30", and "15+10".
        is_in_minutes = base < _LEAST_SECONDS and (base % 60 or increment >= _LONG_INCREMENT)
        minutes = (base if is_in_minutes else base / 60) + increment
    elif in_words := _IN_WORDS.match(tag):
        minutes = int(in_words[1]) + int(in_words[2] or 0)
    else:
        return None
    if minutes >= LEAST_STANDARD_MINUTES:
        return TimeControl.STANDARD
    return TimeControl.BLITZ if minutes <= MOST_BLITZ_MINUTES else TimeControl.RAPID


def clock_faults(pairings: Sequence[Pairing], time_control: TimeControl) -> Iterator[Fault]:
    """Find the games that belong on another rating list than most, such as a play-off's."""
    clocks = {
        pairing: clock
        for pairing in pairings
        if pairing.kind == "played"
        and pairing.entry
        and (clock := time_control_of(pairing.entry.tags.get("TimeControl", "")))
    }
    # Where no tag fits, the organiser has overruled them.
    if time_control not in clocks.values():
        return
    for pairing, clock in clocks.items():
        if clock != time_control:
            message = f"Its TimeControl tag says {clock}, but it is rated as {time_control}."
            yield pairing.fault("other_time_control", "warning", message)
