"""A tournament as an arbiter keeps it: players, and their pairings round by round.

It is the same whichever files it came from. A game's moves are only attached to its pairing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from plymill.events.entries import Entry
from plymill.events.report import Bye, Fault, Figure, Kind, Outing, Severity, Sex
from plymill.ratings.fide import TimeControl

#: White's and Black's, where a win is 1 and a draw a half, whatever the event's scoring.
Points = tuple[float, float]

AT_THE_BOARD: dict[str, Points] = {"1-0": (1, 0), "0-1": (0, 1), "1/2-1/2": (0.5, 0.5)}
#: The kinds that have no result.
OPEN: tuple[Kind, ...] = ("running", "unfinished")

_SPELT = {1: "1", 0.5: "1/2", 0: "0"}
_BYES: dict[float, Bye] = {1: "pairing", 0.5: "half", 0: "zero"}

# Of White's time. Black has four minutes to five, or less.
MOST_SHARE_IN_ARMAGEDDON = 0.85
# Players do repeat a known trap, and a known draw at far greater length.
LEAST_PLIES_OF_A_COPY = 24
LEAST_PLIES_OF_A_COPIED_DRAW = 70


@dataclass(eq=False, slots=True)
class Person:
    id: str
    fide_id: int | None
    #: Each value that the games give for a tag of this player, and how often.
    tags: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    name: str = ""
    #: At the start, on the list of the event's own time control.
    rating: int | None = None
    #: On each list, by month as in 2026.10. Only a long event has several months.
    ratings: dict[TimeControl, dict[str, int]] = field(default_factory=dict)
    #: From FIDE's list, by time control and month.
    listed_k: dict[tuple[TimeControl, str], int] = field(default_factory=dict)
    #: Only where an override gives it.
    k: int | None = None
    start_number: int | None = None
    title: str | None = None
    federation: str | None = None
    sex: Sex | None = None
    birth_year: int | None = None
    team: str | None = None
    overridden: set[Figure] = field(default_factory=set)

    def usual(self, tag: str) -> str | None:
        """Return the commonest value of a tag, and of equally common ones the first."""
        values = self.tags.get(tag)
        return max(values, key=values.__getitem__) if values else None

    def rating_on(self, day: str | None, time_control: TimeControl) -> int | None:
        by_month = self.ratings.get(time_control)
        if not by_month:
            return None
        if len(by_month) == 1 or not day:
            return by_month.get("") or by_month[min(by_month)]
        return by_month[max((each for each in by_month if each <= day), default=min(by_month))]


@dataclass(eq=False, slots=True)
class Pairing:
    index: int
    round: int | None
    white: Person | None
    black: Person | None
    kind: Kind
    points: Points = (0, 0)
    #: Its game in a PGN, if it has one.
    entry: Entry | None = None
    overridden: bool = False
    #: The pairing that stands in place of this one.
    replaced_by: "Pairing | None" = None
    #: In a team event, match.board.
    board: str | None = None
    #: False for a game that was played, and that the arbiter has marked as not to be rated.
    is_rated: bool = True
    #: Where a file tells a full-point bye that was asked for from the pairing's own.
    is_full_bye: bool = False
    #: White's and Black's, as this pairing's own file has them.
    named_teams: tuple[str | None, str | None] = (None, None)
    date: str | None = None
    #: The place among the inputs of the TRF whose section it is in.
    trf: int | None = None
    is_in_trf: bool = False
    #: A TRF may give a forfeit none.
    has_colors: bool = True
    #: Its game has the other colours, so it is not known who made which moves.
    is_reversed: bool = False
    #: False where the standings leave it out: in a play-off, or in a round that is yet to begin.
    counts: bool = True
    time_control: TimeControl | None = None
    #: What each player has for 60 moves, where that is certain.
    minutes: float | None = None

    @property
    def has_unequal_times(self) -> bool:
        clocks = self.entry.clocks if self.entry else None
        return bool(clocks and clocks.black < MOST_SHARE_IN_ARMAGEDDON * clocks.white)

    @property
    def is_armageddon(self) -> bool:
        """Whether a draw wins for Black, going by the clocks or the tags."""
        return self.has_unequal_times or any("armageddon" in each.lower() for each in self._labels)

    @property
    def is_named_play_off(self) -> bool:
        return any(map(_names_play_off, self._labels))

    @property
    def _labels(self) -> list[str]:
        tags = self.entry.tags if self.entry else {}
        return [tags.get(name, "") for name in ("Event", "Section", "Round")]

    @property
    def board_numbers(self) -> tuple[int, ...]:
        return _numbers(self.board or "")

    @property
    def bye(self) -> Bye | None:
        if self.kind != "bye":
            return None
        kind = _BYES[self.points[not self.white]]
        return "full" if kind == "pairing" and self.is_full_bye else kind

    @property
    def teams(self) -> tuple[str | None, str | None]:
        """The teams that White and Black score for."""
        white, black = (each.team if each else None for each in (self.white, self.black))
        named = self.named_teams[0] or white, self.named_teams[1] or black
        # Two players do not trade teams for their game: the tags are swapped.
        return (white, black) if white and black and named == (black, white) else named

    @property
    def result(self) -> str:
        if self.kind in OPEN or self.kind == "void":
            return self.entry.tags.get("Result", "*") if self.entry else "*"
        return f"{_SPELT[self.points[0]]}-{_SPELT[self.points[1]]}"

    @property
    def players(self) -> list[Person]:
        white, black = self.white, self.black
        return [white, black] if white and black else list(filter(None, (white, black)))

    def opponent_of(self, person: Person) -> Person | None:
        return self.white if self.black is person else self.black

    def tag_of(self, person: Person, name: str = "") -> str:
        """Return what the game's tag, such as WhiteElo or BlackElo, says of *person*."""
        side = "White" if (self.white is person) != self.is_reversed else "Black"
        return self.entry.tags.get(side + name, "") if self.entry else ""

    def points_of(self, person: Person) -> float:
        return self.points[self.black is person]

    def fault(self, code: str, severity: Severity, message: str, of: Person | None = None) -> Fault:
        return Fault(
            code=code,
            severity=severity,
            round=self.round,
            board=self.board,
            players=tuple(person.name for person in ([of] if of else self.players)),
            game=self.index,
            message=message,
        )


def absences(entries: Sequence[Outing | Pairing], rounds: Sequence[int]) -> list[int]:
    """Return the rounds in which a player has no entry, unless a game of no round may be one."""
    present = {each.round for each in entries}
    return [] if None in present else [round for round in rounds if round not in present]


@lru_cache(maxsize=1024)
def _names_play_off(text: str) -> bool:
    return bool(re.search(r"(?i)play.?offs?\b|tie.?break|armageddon|stichkampf|\btb[0-9]*\b", text))


@lru_cache(maxsize=1024)
def _numbers(board: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall("[0-9]+", board)))


def round_dates(pairings: Sequence[Pairing]) -> dict[int, str]:
    """Return the commonest date of each round."""
    return {round: own.most_common(1)[0][0] for round, own in dates_by_round(pairings).items()}


def dates_by_round(pairings: Sequence[Pairing]) -> dict[int, Counter[str]]:
    dates: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for pairing in pairings:
        if pairing.round and pairing.date:
            dates[pairing.round][pairing.date] += 1
    return dates


def copies(pairings: Sequence[Pairing]) -> list[list[Pairing]]:
    """Return each set of pairings that have the same moves, which at most one of them played."""
    alike: defaultdict[str, list[Pairing]] = defaultdict(list)
    for pairing in pairings:
        if pairing.kind == "played" and pairing.entry:
            alike[pairing.entry.moves_digest].append(pairing)
    return [group for group in alike.values() if len(group) > 1 and _is_beyond_chance(group)]


def _is_beyond_chance(group: list[Pairing]) -> bool:
    are_drawn = all(each.points == AT_THE_BOARD["1/2-1/2"] for each in group)
    least = LEAST_PLIES_OF_A_COPIED_DRAW if are_drawn else LEAST_PLIES_OF_A_COPY
    return bool(group[0].entry and group[0].entry.plies >= least)
