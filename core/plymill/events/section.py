"""One competition of an event, with its own system and ranks. Most events have just one."""

from bisect import insort
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property

from plymill.events.choices import System
from plymill.events.pairings import Pairing, Person
from plymill.events.report import BracketMatch, Fault
from plymill.events.teams import Byes, Match
from plymill.events.time_control import Pace
from plymill.reading.trf.types import Trf

#: A longer event is rated month by month.
LONGEST_SHORT_EVENT = timedelta(days=30)


@dataclass(eq=False)
class Section:
    #: None where the event has only one.
    name: str | None
    #: All its pairings but the void ones, by round.
    entered: list[Pairing]
    #: The same for each player, whether in the standings or not.
    entered_of: dict[Person, list[Pairing]]
    trf: Trf | None = None
    system: System = System.SWISS
    #: In words, what the system is taken from.
    system_source: str = ""
    #: Those that count in the standings. A play-off's do not.
    pairings: list[Pairing] = field(default_factory=list)
    #: The same for each player who is in the standings.
    games_of: dict[Person, list[Pairing]] = field(default_factory=dict)
    #: Those that have begun.
    rounds: list[int] = field(default_factory=list)
    #: How many it will have, where that is known.
    planned_rounds: int | None = None
    #: As PGN writes a date. The editions of FIDE's rules go by the first.
    first_date: str | None = None
    last_date: str | None = None
    pace: Pace = field(default_factory=Pace)
    #: Empty unless teams meet.
    matches: list[Match] = field(default_factory=list)
    team_byes: Byes = field(default_factory=dict)
    play_off: list[Pairing] = field(default_factory=list)
    #: Those who left a round robin too early to stay in its standings.
    unranked: list[Person] = field(default_factory=list)
    bracket: list[BracketMatch] = field(default_factory=list)
    #: What was met in making sense of it.
    faults: list[Fault] = field(default_factory=list)

    def recount(self) -> None:
        """Bring `pairings`, `games_of` and `rounds` in line with what counts."""
        self.pairings = [each for each in self.entered if each.counts]
        self.games_of = {
            person: [each for each in own if each.counts]
            for person, own in self.entered_of.items()
            if person not in self.unranked
        }
        self.rounds = sorted({each.round for each in self.pairings if each.round})

    def enter(self, pairing: Pairing) -> None:
        for own in (self.entered, *(self.entered_of[each] for each in pairing.players)):
            insort(own, pairing, key=lambda each: each.round or 0)

    @cached_property
    def is_chess960(self) -> bool:
        entries = [each.entry for each in self.entered if each.entry]
        known = [each for each in entries if each.plies] or entries
        return 2 * sum(each.chess960 for each in known) > len(known)

    @cached_property
    def is_long(self) -> bool:
        if not (self.first_date and self.last_date):
            return False
        return day_of(self.last_date) - day_of(self.first_date) > LONGEST_SHORT_EVENT

    def rating_day(self, pairing: Pairing) -> str | None:
        """Return the day whose ratings and rules apply to a game."""
        return pairing.date or self.first_date if self.is_long else self.first_date


def day_of(text: str) -> date:
    return date.fromisoformat(text.replace(".", "-"))
