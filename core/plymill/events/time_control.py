"""Which of FIDE's lists an event's games belong on, going by their TimeControl tags."""

import re
from collections.abc import Iterator, Sequence

from plymill.events.entries import Entry, usual_tag
from plymill.events.pairings import Pairing
from plymill.events.report import Fault
from plymill.model.text import quote
from plymill.ratings.fide import TimeControl

# FIDE's bounds on the minutes that each player has for 60 moves.
MOST_BLITZ_MINUTES = 10
LEAST_STANDARD_MINUTES = 60

_PERIOD = re.compile(r"(?P<moves>[0-9]{1,3}/)?(?P<base>[0-9]{1,6})(?:\+(?P<extra>[0-9]{1,4}))?")
# As a broadcast has it: "15 min + 10 sec / move".
_IN_WORDS = re.compile(
    r"([0-9]{1,3}) ?(?:min|m\b|')(?:[^0-9]*([0-9]{1,2}) ?[s'\"])?", re.IGNORECASE
)
_LEAST_SECONDS = 180
_LONG_INCREMENT = 10


def infer_time_control(entries: Sequence[Entry], name: str) -> tuple[TimeControl, str]:
    """Return the time control, and what it is taken from."""
    games = [entry for entry in entries if entry.has_play] or entries
    # A few tags among none are a play-off's.
    is_stated = 2 * sum("TimeControl" in entry.tags for entry in games) >= len(games)
    tag = (is_stated and usual_tag(games, "TimeControl")) or ""
    if tagged := time_control_of(tag):
        return tagged, f"from the TimeControl tag {quote(tag)}"
    unstated = f"{'most' if usual_tag(games, 'TimeControl') else 'the'} games state none"
    why = f"the TimeControl tag {quote(tag)} is not understood" if tag else unstated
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
        base = sum(int(each["base"]) for each in periods if each)
        increment, is_short = int(first["extra"] or 0), int(first["base"]) < _LEAST_SECONDS
        # "1:30+30" is a clock's face, of hours or of minutes.
        if is_short and len(periods) > 1 and not first["moves"]:
            return None
        # PGN counts seconds, but people write "90+30", "15+10" and "40/120".
        is_in_minutes = is_short and (first["moves"] or base % 60 or increment >= _LONG_INCREMENT)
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
    played = [pairing for pairing in pairings if pairing.kind == "played"]
    clocks = {
        pairing: clock
        for pairing in played
        if pairing.entry and (clock := time_control_of(pairing.entry.tags.get("TimeControl", "")))
    }
    # Where most games have a tag and none fits, the organiser has overruled them.
    if time_control not in clocks.values() and 2 * len(clocks) >= len(played):
        return
    for pairing, clock in clocks.items():
        if clock != time_control:
            message = f"Its TimeControl tag says {clock}, but it is rated as {time_control}."
            yield pairing.fault("other_time_control", "warning", message)
