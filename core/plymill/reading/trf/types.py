"""What a TRF says, as plain data. Dates are written as in PGN: 2026.03.01."""

from dataclasses import dataclass, field
from typing import Literal

from plymill.model.game import Notice
from plymill.model.points import GAME_POINTS, MATCH_POINTS, PointSystem

#: Played: 1, = and 0, or unrated W, D and L. Forfeits: + and -. Byes: U by the pairing, and F, H
#: and Z for a full, a half and no point. A running game has *.
Code = Literal["1", "=", "0", "W", "D", "L", "+", "-", "U", "F", "H", "Z", "*"]

#: Each result as a share of a win.
SHARES: dict[Code, float] = {
    **dict.fromkeys(("1", "W", "+", "U", "F"), 1.0),
    **dict.fromkeys(("=", "D", "H"), 0.5),
    **dict.fromkeys(("0", "L", "-", "Z", "*"), 0.0),
}


@dataclass(frozen=True, slots=True)
class TrfPlayer:
    number: int
    name: str
    sex: Literal["m", "f"] | None = None
    title: str | None = None
    rating: int | None = None
    federation: str | None = None
    fide_id: int | None = None
    #: A date, or a year alone.
    born: str | None = None
    #: These two as the file states them.
    points: float | None = None
    rank: int | None = None
    team: str | None = None

    @property
    def birth_year(self) -> int | None:
        return int(self.born[:4]) if self.born else None


@dataclass(frozen=True, slots=True)
class TrfPairing:
    """A game, which both players' lines tell of, or one player's round without an opponent."""

    round: int
    #: Start numbers. A player without an opponent is `white`, with U, F, H, Z or +.
    white: int
    black: int | None
    white_result: Code
    black_result: Code | None = None
    #: A forfeit may be without colours.
    has_colors: bool = True
    #: Within a match of teams.
    board: int | None = None


@dataclass(frozen=True, slots=True)
class TrfTeam:
    number: int
    name: str
    #: Start numbers, in the order of the boards.
    players: tuple[int, ...]
    match_points: float | None = None
    game_points: float | None = None
    rank: int | None = None


@dataclass(frozen=True, slots=True)
class TeamBye:
    round: int
    team: int
    result: Literal["U", "F", "H", "Z"]


@dataclass(frozen=True, slots=True)
class ForfeitedMatch:
    round: int
    teams: tuple[int, int]
    #: Whether each team won. Both may lose.
    won: tuple[bool, bool]


@dataclass(frozen=True, slots=True)
class OddPoints:
    """Points outside the scoring system."""

    #: The result that is worth these points. None for a bonus or a penalty, which is added.
    result: Code | None
    match_points: float | None
    points: float
    #: None for every round.
    round: int | None = None
    #: Of players or, in a team event, of teams. Empty for all.
    numbers: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Trf:
    players: tuple[TrfPlayer, ...]
    #: By round. Byes entered ahead are among them, after `paired_rounds`.
    pairings: tuple[TrfPairing, ...]
    name: str | None = None
    city: str | None = None
    federation: str | None = None
    start: str | None = None
    end: str | None = None
    chief_arbiter: str | None = None
    deputy_arbiters: tuple[str, ...] = ()
    #: As far as the type of tournament tells it.
    system: Literal["swiss", "round-robin", "knock-out"] | None = None
    #: In prose, and as in a PGN's TimeControl tag.
    time_control: str | None = None
    time_control_code: str | None = None
    planned_rounds: int | None = None
    round_dates: dict[int, str] = field(default_factory=dict)
    scoring: PointSystem = GAME_POINTS
    #: Codes as the file writes them, such as BH/C1. They order the teams, if there are any.
    tiebreaks: tuple[str, ...] = ()
    odd_points: tuple[OddPoints, ...] = ()
    teams: tuple[TrfTeam, ...] = ()
    boards: int | None = None
    match_scoring: PointSystem = MATCH_POINTS
    #: The game points of a team that the pairing leaves over.
    bye_game_points: float | None = None
    team_byes: tuple[TeamBye, ...] = ()
    forfeited_matches: tuple[ForfeitedMatch, ...] = ()
    #: What leaves a result in doubt, and what does not.
    errors: tuple[Notice, ...] = ()
    warnings: tuple[Notice, ...] = ()
    file: str | None = None

    @property
    def paired_rounds(self) -> int:
        """The last round in which any two players are paired."""
        return max((each.round for each in self.pairings if each.black), default=0)


def points_for(result: Code, scoring: PointSystem) -> float:
    if result == "U" and scoring.pairing_bye is not None:
        return scoring.pairing_bye
    return 0.0 if result == "*" else scoring.of(SHARES[result], is_played=result not in "-Z")
