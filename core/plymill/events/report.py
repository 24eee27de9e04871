"""An event and its report, the same from the command and from a server. No screening is in it."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from plymill.events.choices import Edition, System
from plymill.model.errors import InputError
from plymill.model.points import GAME_POINTS, MATCH_POINTS, PointSystem
from plymill.model.record import Label, Opening, Part, Phases, RatingEstimate, Status
from plymill.model.text import quote
from plymill.ratings.fide import TimeControl
from plymill.reading.trf.types import OddPoints

#: A `forfeit` is any result given without play. A `void` game counts for nothing.
#: A `running` game is still being played, and an `unfinished` one lacks its result.
Kind = Literal["played", "forfeit", "bye", "running", "unfinished", "void"]
#: The `pairing` bye falls to the odd player out. The others are asked for, or are absences.
Bye = Literal["pairing", "full", "half", "zero"]
Sex = Literal["male", "female"]
#: An `error` leaves the standings in doubt, a `warning` some other figure, and a `note` nothing.
Severity = Literal["error", "warning", "note"]
Color = Literal["white", "black"]
Figure = Literal[
    "name",
    "rating",
    "rank",
    "games",
    "points",
    "tiebreaks",
    "performance",
    "k",
    "expected",
    "rating_change",
    "new_rating",
]

NormTitle = Literal["GM", "IM", "WGM", "WIM"]
#: An `open` norm waits for games, and an `unconfirmed` one for facts that the files lack.
NormStatus = Literal["made", "unconfirmed", "open", "missed"]

#: `updating` lasts from the search's end until the report holds its figures.
EventStatus = Literal["searching", "updating", "done"]


class Fault(Part):
    code: str
    severity: Severity
    section: str | None = None
    round: int | None = None
    board: str | None = Field(None, description="In a team event, match.board.")
    players: tuple[str, ...] = ()
    game: int | None = Field(None, description="The `index` of the game at fault.")
    message: str


class EventGame(Part):
    index: int = Field(description="Its place among the event's games, from 0.")
    id: str | None = Field(None, description="On a server, for `/v1/games/{id}`.")
    round: int | None
    board: str | None
    white: str | None
    black: str | None
    white_id: str | None
    black_id: str | None
    result: str
    kind: Kind
    plies: int
    moves_checksum: str | None
    overridden: bool = False
    is_rejected: bool = Field(False, description="Its moves could not be read.")
    is_copy: bool = Field(
        False,
        description="Its moves are nobody's: another pairing has them, or its colours differ.",
    )
    time_control: TimeControl | None = Field(None, description="The list that it belongs on.")
    date: str | None = None
    status: Status | None = Field(None, description="Of its search. Null where none is made.")
    opening: Opening | None = None
    white_accuracy: float | None = None
    black_accuracy: float | None = None

    @property
    def has_figures(self) -> bool:
        """Whether its moves count in its players' figures of play."""
        return self.kind == "played" and self.status == "done" and not self.is_copy


class Outing(Part):
    """One round of one player."""

    round: int | None
    game: int
    kind: Kind
    color: Color | None
    opponent_id: str | None
    points: float = Field(description="A win is 1 and a draw 0.5, whatever the event's scoring.")
    bye: Bye | None = None
    is_rated: bool = Field(True, description="False where the arbiter marked a game as unrated.")
    counts: bool = Field(True, description="False where the standings leave it out.")
    overridden: bool = False
    expected: float | None = Field(None, description="Null unless the game changes the rating.")
    rating_change: float | None = None
    rating_overridden: bool = Field(False, description="Overrides affect `rating_change`.")


class Player(Part):
    id: str = Field(description="The FIDE id, or else one made from the name.")
    name: str
    fide_id: int | None
    title: str | None
    team: str | None = Field(description="In an individual event, often the federation.")
    rating: int | None
    section: str | None = Field(None, description="Null where the event has only one.")
    start_number: int | None = Field(None, description="From the TRF, or else by rating and name.")
    federation: str | None = None
    sex: Sex | None = None
    birth_year: int | None = None
    rank: int = Field(description="Players who are level on every tie-break share one.")
    is_ranked: bool = Field(True, description="False after an early withdrawal from a round robin.")
    board: int | None = Field(None, description="In a team event.")
    board_rank: int | None = Field(None, description="Null with too few games for a board prize.")
    games: int = Field(description="Those played at the board, to a result.")
    points: float
    tiebreaks: dict[str, float | None]
    performance: int | None
    k: int | None
    rated_games: int
    expected: float | None
    rating_change: float | None = Field(description="Unrounded, as FIDE lists an event.")
    new_rating: int | None = Field(description="A forecast; for an unrated player, a first rating.")
    other_rating_changes: dict[TimeControl, float] = Field(
        {}, description="From games at another time control, where those ratings are known."
    )
    analysed_games: int = 0
    accuracy: float | None = None
    acpl: float | None = None
    phases: Phases | None = None
    labels: dict[Label, int] | None = None
    estimated_rating: RatingEstimate | None = None
    overridden: tuple[Figure, ...] = Field((), description="The figures that overrides affect.")
    rounds: tuple[Outing, ...]


class TeamRound(Part):
    round: int
    opponent: str | None
    kind: Kind
    color: Color | None = Field(None, description="On board 1.")
    bye: Bye | None = None
    points: float = Field(description="A win is 1 and a draw 0.5.")
    match_points: float
    game_points: float
    boards: tuple[float, ...] = Field(description="The points on each, as tie-breaks count them.")


class Ranking(Part):
    """The rules that standings are made by."""

    tiebreaks: tuple[str, ...] = ()
    team_tiebreaks: tuple[str, ...] = ()
    edition: Edition = Edition.OF_2026
    is_round_robin: bool = False
    rounds: tuple[int, ...] = Field((), description="Those that have begun.")
    final_round: int | None = None
    scoring: PointSystem = GAME_POINTS
    odd_points: tuple[OddPoints, ...] = Field((), description="A TRF's, outside the scoring.")
    boards: int = Field(0, description="Of a match. 0 unless teams meet.")
    match_scoring: PointSystem = MATCH_POINTS
    is_by_game_points: bool = Field(False, description="Game points rank the teams first.")
    bye_game_points: float | None = Field(None, description="Null for a draw on every board.")


class Team(Part):
    name: str
    section: str | None = None
    start_number: int | None = None
    rounds: tuple[TeamRound, ...] = ()
    rank: int
    matches: int
    won: int
    drawn: int
    lost: int
    match_points: int | float
    game_points: float
    tiebreaks: dict[str, float | None]
    overridden: tuple[str, ...] = Field((), description="The figures that overrides affect.")


class BracketMatch(Part):
    """Two players or teams in a knock-out."""

    stage: int = Field(description="From 1.")
    name: str = Field(description="Such as `Round 1`, `Final` or `Third place`.")
    sides: tuple[str, str] = Field(description="Their names.")
    ids: tuple[str, str] = Field(description="The players' ids, or the teams' names.")
    scores: tuple[float, float]
    winner: Literal[0, 1] | None = Field(description="Its place in `sides`. Null while undecided.")
    games: tuple[int, ...] = Field(description="Each an `index`.")


class Norm(Part):
    player_id: str
    name: str
    section: str | None
    title: NormTitle
    status: NormStatus
    games: int
    points: float
    mean_rating: int = Field(description="Of the opponents, with the lowest raised to the floor.")
    performance: int
    left_out: tuple[int, ...] = Field(description="The rounds that the norm does without.")
    missing: tuple[str, ...]


class Prize(Part):
    category: str
    section: str | None
    place: int = Field(description="The highest of the places that are shared.")
    shared_by: int
    player_id: str
    name: str
    amount: float | None


class Particulars(Part):
    """What a rating officer asks for, as far as the files tell."""

    is_chess960: bool = False
    federation: str | None = None
    chief_arbiter: str | None = None
    deputy_arbiters: tuple[str, ...] = ()
    time_control: str | None = Field(None, description="In words.")
    time_control_code: str | None = Field(None, description="As in a TimeControl tag.")


class Competition(Part):
    """What each section has of its own."""

    first_date: str | None
    last_date: str | None
    system: System
    rounds: tuple[int, ...]
    planned_rounds: int | None = Field(None, description="Where the files or the system tell.")
    time_control: TimeControl
    tiebreaks: tuple[str, ...]
    team_tiebreaks: tuple[str, ...]
    ranking: Ranking = Ranking()
    particulars: Particulars = Particulars()
    bracket: tuple[BracketMatch, ...] = Field((), description="Of a knock-out, stage by stage.")


class EventSection(Competition):
    name: str


class BrilliantMove(Part):
    game: int
    ply: int
    player_id: str
    move: str = Field(description="With its number, such as 23...Rxh3.")


class Search(Part):
    """How far the engine has come with the games that were played, and what it is."""

    games: int
    done: int
    pending: int
    engine: str | None
    preset: str | None
    model: str | None
    is_shallow: bool = Field(
        description="Most games were searched less deeply than any that estimates were fitted on."
    )


class EventReport(Competition):
    """With several sections, the system and the rules here are those of the largest."""

    name: str
    site: str | None
    sections: tuple[EventSection, ...] = Field((), description="Empty where there is only one.")
    checksum: str = Field(description="Of the games as read, in their order.")
    search: Search | None = Field(description="Null where the engine was left out.")
    faults: tuple[Fault, ...]
    assumptions: tuple[str, ...]
    players: tuple[Player, ...] = Field(description="In the order of the standings.")
    teams: tuple[Team, ...] = Field(description="Empty unless teams met in matches.")
    norms: tuple[Norm, ...] = Field((), description="Those made, and those nearly made.")
    prizes: tuple[Prize, ...] = ()
    games: tuple[EventGame, ...]
    best_games: tuple[int, ...] = Field(description="Each an `index`, the best first.")
    brilliant_moves: tuple[BrilliantMove, ...]

    def of_section(self, name: str | None) -> "EventReport":
        """Return the report as if that section were all, but for `games` and `faults`."""
        own = next((each for each in self.sections if each.name == name), None)
        if own is None:
            return self
        update = {field: getattr(own, field) for field in Competition.model_fields} | {
            "sections": (),
            "players": tuple(each for each in self.players if each.section == name),
            "teams": tuple(each for each in self.teams if each.section == name),
            "norms": tuple(each for each in self.norms if each.section == name),
            "prizes": tuple(each for each in self.prizes if each.section == name),
        }
        return self.model_copy(update=update)

    def only_section(self, name: str | None) -> "EventReport":
        """Return a section under its own name, for one who asks for it. None asks for all."""
        names = [each.name for each in self.sections]
        if name is None:
            return self
        if name not in names:
            there = f"It has {', '.join(map(quote, names))}." if names else "It has only one."
            raise InputError(f"The event has no section {quote(name)}. {there}")
        title = name if self.name in name else f"{self.name}, {name}"
        return self.of_section(name).model_copy(update={"name": title})


class Change(Part):
    """One thing that differs between two reports of an event."""

    subject: Literal["game", "player", "team", "fault"]
    name: str
    what: str = Field(description="A figure's name, a fault's code, `added` or `removed`.")
    before: str | None = Field(description="Null for something new.")
    after: str | None = Field(description="Null for something that has gone.")


class Event(Part):
    id: str
    name: str
    status: EventStatus
    created_at: datetime
    changed_at: datetime
    revision: int = Field(description="The number of its latest edit.")
    players: int
    games: int
    rounds: int
    errors: int = Field(description="The faults that leave the standings in doubt.")
    batches: tuple[str, ...] = Field(description="Those that hold its games.")
    pending_games: int
    positions: int
    pending_positions: int
    stalled: str | None = Field(description="Why its search, or its updating, makes no progress.")


class EventPage(BaseModel):
    events: list[Event]
    next_cursor: int | None
