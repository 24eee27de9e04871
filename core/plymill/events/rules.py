"""What an event's regulations say and its PGN does not. What is not told is inferred."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from plymill.errors import InputError
from plymill.events.choices import System, Tiebreak
from plymill.events.entries import Entry
from plymill.events.pairings import Pairing
from plymill.events.teams import Match
from plymill.games.faults import quote
from plymill.ratings.fide import TimeControl

# Of all the pairs. A round robin may lack some games, and a Swiss never comes near.
LEAST_SHARE_MET = 0.9
# FIDE's bounds on the minutes that each player has for 60 moves.
MOST_BLITZ_MINUTES = 10
LEAST_STANDARD_MINUTES = 60

TEAM_TIEBREAKS = (Tiebreak.OLYMPIAD, Tiebreak.GAME_POINTS)
_DEFAULTS = {
    System.SWISS: (Tiebreak.BUCHHOLZ_CUT_1, Tiebreak.BUCHHOLZ, Tiebreak.SONNEBORN_BERGER),
    System.ROUND_ROBIN: (Tiebreak.SONNEBORN_BERGER,),
}
_TEAM_DEFAULTS = {System.SWISS: TEAM_TIEBREAKS, System.ROUND_ROBIN: TEAM_TIEBREAKS[::-1]}
#: FIDE's codes, which head the columns and serve as names too.
CODES = {
    Tiebreak.BUCHHOLZ_CUT_1: "BH-C1",
    Tiebreak.BUCHHOLZ: "BH",
    Tiebreak.SONNEBORN_BERGER: "SB",
    Tiebreak.DIRECT_ENCOUNTER: "DE",
    Tiebreak.WINS: "WIN",
    Tiebreak.GAMES_WON: "WON",
    Tiebreak.OLYMPIAD: "OSB",
    Tiebreak.GAME_POINTS: "GP",
}
_PERIOD = re.compile(r"(?:[0-9]{1,3}/)?([0-9]{1,6})(?:\+([0-9]{1,4}))?")
# As a broadcast has it: "15 min + 10 sec / move".
_IN_WORDS = re.compile(
    r"([0-9]{1,3}) ?(?:min|m\b|')(?:[^0-9]*([0-9]{1,2}) ?[s'\"])?", re.IGNORECASE
)
_LEAST_SECONDS = 180
_LONG_INCREMENT = 10


@dataclass(frozen=True, slots=True)
class Rules:
    """As the organiser gives them."""

    name: str | None = None
    tiebreaks: tuple[Tiebreak, ...] = ()
    system: System | None = None
    time_control: TimeControl | None = None

    def player_tiebreaks(self, system: System) -> tuple[Tiebreak, ...]:
        chosen = tuple(each for each in self.tiebreaks if each not in TEAM_TIEBREAKS)
        return chosen or _DEFAULTS[system]

    def team_tiebreaks(self, system: System) -> tuple[Tiebreak, ...]:
        chosen = tuple(each for each in self.tiebreaks if each in TEAM_TIEBREAKS)
        return chosen or _TEAM_DEFAULTS[system]


def parse_tiebreaks(text: str) -> tuple[Tiebreak, ...]:
    """Return the tie-breaks in a list of their names or codes.

    >>> [str(each) for each in parse_tiebreaks("DE, Buchholz cut 1")]
    ['direct-encounter', 'buchholz-cut-1']
    """
    known = {_letters(name): each for each, code in CODES.items() for name in (each, code)}
    names = [name for name in re.split("[,;]", text) if name.strip()]
    for name in names:
        if _letters(name) not in known:
            raise InputError(f"{quote(name)} is no tie-break. Choose among {', '.join(Tiebreak)}.")
    return tuple(dict.fromkeys(known[_letters(name)] for name in names))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def infer_system(pairings: Sequence[Pairing], matches: Sequence[Match]) -> System:
    pairs: set[frozenset[object]] = {frozenset(match.teams) for match in matches} or {
        frozenset((each.white, each.black))
        for each in pairings
        if each.white and each.black and each.kind != "void"
    }
    field = len(frozenset().union(*pairs))
    is_all_play_all = len(pairs) >= LEAST_SHARE_MET * field * (field - 1) / 2
    return System.ROUND_ROBIN if is_all_play_all else System.SWISS


def infer_time_control(entries: Sequence[Entry], name: str) -> tuple[TimeControl, str]:
    """Return the time control, and what it is taken from."""
    tag = commonest(entry.tags.get("TimeControl") for entry in entries) or ""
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


def commonest(values: Iterable[str | None]) -> str | None:
    return next((value for value, _ in Counter(filter(None, values)).most_common(1)), None)
