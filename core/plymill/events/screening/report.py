"""The screening report, which is for the chief arbiter alone."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from plymill.model.record import Part, is_none
from plymill.ratings.fide import TimeControl

Exclusion = Literal[
    "opening", "decided", "forced", "repeated", "suspect_last_move", "unevaluated", "unlike_game"
]
Reason = Literal["too_few_moves", "unrated", "no_baseline"]
BaselineKind = Literal["fitted", "unsuited"]
#: The scales of ratings, and games at a day or more for each move.
Venue = Literal["fide", "lichess", "chesscom", "daily"]

#: What a flag rests on: all moves, those where most was at stake, or the best few games.
Test = Literal["all_moves", "critical_moves", "some_games"]
Mark = Literal["unrated", "likely_underrated", "chess960"]


@dataclass(frozen=True, slots=True)
class GamesLeftOut:
    """How many of the event's games are in nobody's seats, and why."""

    forfeit: int = 0
    other_time_control: int = 0
    duplicate: int = 0
    failed_analysis: int = 0


class Conditions(Part):
    """What a baseline was fitted under. It holds only there, and for its other engines."""

    engine: str
    network: str | None
    preset: str
    plan: int
    time_control: TimeControl
    chess960: bool
    venue: Venue | None = Field(
        None,
        description="Which ratings the players have. A baseline without one holds for any.",
        exclude_if=is_none,
    )

    @property
    def search(self) -> tuple[str, int]:
        """The preset and its plan. The first plan of `quick` was a search to depth 14."""
        search = self.preset, self.plan
        return ("depth-14", 1) if search == ("quick", 1) else search


class Sample(Part):
    """What a baseline was fitted on."""

    games: int = Field(ge=1)
    players: int = Field(ge=1)
    moves: int = Field(ge=1)
    lowest_rating: int
    highest_rating: int


class BaselineUsed(Part):
    kind: BaselineKind = Field(description="If it is `unsuited` to the games, nobody has a z.")
    name: str
    version: str = Field(description="The method's version and a checksum of the constants.")
    sample: Sample
    error: float = Field(description="Its own standard error, in z, for the middle player.")


class Comparison(Part):
    observed: float
    expected: float = Field(description="Of this rating, in the positions that the player faced.")
    low: float = Field(description="With `high`, where 95% of such players fall.")
    high: float


class ClockUse(Part):
    """The median seconds spent on a move. It has no part in z."""

    easy: float = Field(description="On the half of the moves that were likeliest to be found.")
    hard: float


class TellingMove(Part):
    """One of the engine's choices that the player found, and that few of their rating would."""

    index: int = Field(description="That of the game's record.")
    ply: int
    move: str
    uci: str
    fen: str = Field(description="Before the move.")
    chance: float = Field(description="That a player of this rating finds it, in %.")
    seconds: float | None


class _Player(Part):
    key: str
    name: str
    rating: int | None
    marks: tuple[Mark, ...]
    games: int = Field(description="Those with a move that counts.")
    moves: int = Field(description="Those that count.")
    excluded: dict[Exclusion, int] = Field(description="Those that do not, by reason.")


class ScreeningRow(_Player):
    z: float = Field(description="Standard deviations above what the rating explains.")
    z_low: float = Field(description="With `z_high`, a 95% interval.")
    z_high: float
    z_critical: float | None = Field(description="z in the third of the moves with most at stake.")
    z_games: float | None = Field(description="z in the best three games, less for choosing them.")
    flagged: bool = Field(description="Worth a closer look. It is no evidence of anything.")
    flagged_by: tuple[Test, ...]
    compared_with: int = Field(description="The rating that the player is set against.")
    baseline: BaselineKind
    match: Comparison = Field(description="Moves that are the engine's first choice, in %.")
    loss: Comparison = Field(description="Scaled loss a move, in hundredths.")
    finds: Comparison | None = Field(description="Sound moves that look worse at a glance, in %.")
    clock: ClockUse | None
    telling_moves: tuple[TellingMove, ...]


class Unmeasured(_Player):
    """A player without a z-score, of whom the screening says nothing either way."""

    reason: Reason
    match: float | None
    loss: float | None


class ScreenedMove(Part):
    ply: int
    move: str = Field(description="With its number, as in `12...Nf6`.")
    matched: bool
    loss: float
    find: float | None = Field(description="How far it is a hard find, in %.")
    chance: float | None = Field(description="Of a match at this rating, in %.")
    seconds: float | None = Field(description="The time spent, where the game has clocks.")


class ScreenedGame(Part):
    index: int = Field(description="That of the game's record.")
    round: str | None
    color: Literal["white", "black"]
    opponent: str
    match: float
    loss: float
    expected_match: float | None
    expected_loss: float | None
    moves: tuple[ScreenedMove, ...] = Field(description="Those that count.")


class Screening(Part):
    checksum: str = Field(description="Of the input.")
    conditions: Conditions | None = Field(description="Null where no game was analysed.")
    baseline: BaselineUsed | None = Field(description="Null where no game was analysed.")
    rules: dict[str, int] = Field(description="The settings that decide what counts.")
    threshold: float | None = Field(description="The z from which a field this size is flagged.")
    further_threshold: float | None = Field(description="The same for `z_critical` and `z_games`.")
    flags_by_chance: float = Field(description="How many flags an honest field gets on average.")
    notes: tuple[str, ...] = Field(description="What the reader must know of this screening.")
    rows: tuple[ScreeningRow, ...] = Field(description="The flagged first, and then by z.")
    unmeasured: tuple[Unmeasured, ...]
    excluded_moves: dict[Exclusion, int]
    excluded_games: GamesLeftOut
    games: dict[str, tuple[ScreenedGame, ...]] = Field(description="By the player's key.")

    @property
    def players(self) -> tuple[ScreeningRow | Unmeasured, ...]:
        return *self.rows, *self.unmeasured
