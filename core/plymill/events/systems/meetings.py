"""Who met whom, in the same terms for players and for teams."""

from collections.abc import Sequence
from typing import NamedTuple

from plymill.events.pairings import OPEN, Pairing, Person
from plymill.events.section import Section
from plymill.events.teams import Match

#: A player, or a team's name.
Side = Person | str


class Meeting(NamedTuple):
    """A game of two players, or a match of two teams."""

    round: int | None
    #: White first.
    sides: tuple[Side, Side]
    points: tuple[float, float]
    games: Sequence[Pairing]

    @property
    def is_open(self) -> bool:
        return any(each.kind in OPEN for each in self.games)

    @property
    def is_armageddon(self) -> bool:
        return len(self.games) == 1 and self.games[0].is_armageddon

    @property
    def is_forfeit(self) -> bool:
        return all(each.kind == "forfeit" for each in self.games)

    def points_of(self, side: Side) -> float:
        return self.points[self.sides[1] == side]


def meetings_of(section: Section) -> list[Meeting]:
    """Return them in the order of the rounds."""
    return [
        Meeting(
            each.round,
            each.teams,
            _game_points(each),
            each.boards,
        )
        for each in sorted(section.matches, key=lambda each: each.round)
    ] or [
        Meeting(each.round, (each.white, each.black), each.points, (each,))
        for each in section.pairings
        if each.white and each.black
    ]


def _game_points(match: Match) -> tuple[float, float]:
    if match.forfeit:
        return match.forfeit
    seats = [seat for each in match.boards for seat in zip(each.teams, each.points, strict=True)]
    first, second = (sum(points for own, points in seats if own == team) for team in match.teams)
    return first, second


def name_of(side: Side) -> str:
    return side if isinstance(side, str) else side.name


def id_of(side: Side) -> str:
    return side if isinstance(side, str) else side.id
