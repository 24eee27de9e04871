"""One competition of an event, with its own system and ranks. Most events have just one."""

from dataclasses import dataclass, field

from plymill.events.choices import System
from plymill.events.pairings import Pairing, Person
from plymill.events.teams import Byes, Match
from plymill.reading.trf.types import Trf


@dataclass(eq=False, slots=True)
class Section:
    #: None where the event has only one.
    name: str | None
    system: System
    #: Those that count in the standings, by round. A play-off's do not.
    pairings: list[Pairing]
    #: The same for each player who is in the standings.
    games_of: dict[Person, list[Pairing]]
    #: Those that have begun.
    rounds: list[int]
    #: How many it will have, where a file says so.
    planned_rounds: int | None = None
    #: As PGN writes a date. The editions of FIDE's rules go by it.
    first_date: str | None = None
    #: Empty unless teams meet.
    matches: list[Match] = field(default_factory=list)
    team_byes: Byes = field(default_factory=dict)
    trf: Trf | None = None
