"""An event's players, with the moves of theirs that count."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import mode

import chess

from plymill.events.screening.baseline import Baseline, conditions_of
from plymill.events.screening.clocks import increment_of
from plymill.events.screening.measure import Performance
from plymill.events.screening.moves import CountedMove, SideMoves, counted_moves
from plymill.events.screening.report import Conditions, Exclusion, Mark, Venue
from plymill.model.record import Record
from plymill.model.replay import game_of_record
from plymill.players.speed import time_control as stated_control
from plymill.ratings.fide import TimeControl, rating_today

# With less, a z-score is not near enough to normal, and one lucky game would decide it.
LEAST_MOVES = 60
LEAST_GAMES = 3
# In rating points. The first is added to an improving player's rating. The others are standard
# deviations of strength about a rating, beyond what a baseline has measured. All are assumptions.
IMPROVING_LAG = 75
IMPROVING_DOUBT = 150
AMATEUR_DOUBT = 120
# Below the first rating the doubt is whole, and from the second there is none.
AMATEUR, MASTER = 1800, 2300


@dataclass(frozen=True, slots=True)
class PlayerGame:
    """One player's side of a game that was played and analysed."""

    record: Record
    color: chess.Color
    round: str | None = None
    #: By default, the name in the record's tags.
    opponent: str | None = None


@dataclass(frozen=True, slots=True)
class Entrant:
    key: str
    name: str
    #: As listed at the time. Screening itself converts it if the games predate March 2024.
    rating: int | None
    games: tuple[PlayerGame, ...]
    #: Screening adds `unrated` and `chess960` by itself.
    marks: tuple[Mark, ...] = ()
    #: What the event changes the rating by.
    rating_change: float = 0
    #: Whether they are so young, or so new to the list, that a rating tends to lag.
    is_improving: bool = False


@dataclass(frozen=True, slots=True)
class Player:
    entrant: Entrant
    #: Those in which a move counts.
    games: list[tuple[PlayerGame, list[CountedMove]]]
    excluded: Counter[Exclusion]
    #: What a baseline can be asked about, if the player has a rating and a move that counts.
    performance: Performance | None

    @property
    def moves(self) -> int:
        return sum(len(moves) for _, moves in self.games)

    @property
    def has_enough(self) -> bool:
        return self.moves >= LEAST_MOVES and len(self.games) >= LEAST_GAMES


@dataclass(frozen=True, slots=True)
class Field:
    #: Those of most games. The moves of any other game do not count.
    conditions: Conditions | None
    players: list[Player]
    #: How many games have other conditions.
    unlike_games: int

    @property
    def performances(self) -> list[Performance]:
        return [performance for player in self.players if (performance := player.performance)]

    @property
    def rated_games(self) -> int:
        """How many games the performances come from."""
        rated = [player for player in self.players if player.performance]
        return len({played.record.index for player in rated for played, _ in player.games})


def field_of(
    entrants: Sequence[Entrant],
    time_control: TimeControl,
    venue: Venue = "fide",
    baseline: Baseline | None = None,
) -> Field:
    """Count everybody's moves. Each game's record must have an index of its own."""
    records = {
        played.record.index: played.record for entrant in entrants for played in entrant.games
    }
    conditions: dict[int, Conditions | None] = {}
    plays: dict[int, dict[chess.Color, SideMoves]] = {}
    increment = _increment(records.values())
    for index, record in sorted(records.items()):
        conditions[index] = conditions_of(record, time_control, venue)
        plays[index] = counted_moves(game_of_record(record), increment)
    counts = Counter(filter(None, conditions.values()))
    usual = _usual(counts, baseline)

    ratings = {
        (played.record.index, played.color): rating
        for entrant in entrants
        if (rating := _strength(entrant))
        for played in entrant.games
    }

    def player(entrant: Entrant) -> Player:
        games, excluded = [], Counter[Exclusion]()
        for played in entrant.games:
            play = plays[played.record.index][played.color]
            excluded.update(play.excluded)
            if play.moves and usual and conditions[played.record.index] == usual:
                games.append((played, play.moves))
            elif play.moves:
                excluded["unlike_game"] += len(play.moves)
        if not games or not (rating := _strength(entrant)):
            return Player(entrant, games, excluded, None)
        opponents = [ratings.get((played.record.index, not played.color)) for played, _ in games]
        doubt = IMPROVING_DOUBT if entrant.is_improving else doubt_of(rating)
        performance = Performance(rating, [moves for _, moves in games], opponents, doubt)
        return Player(entrant, games, excluded, performance)

    unlike = counts.total() - (counts[usual] if usual else 0)
    return Field(usual, [player(entrant) for entrant in entrants], unlike)


def _increment(records: Collection[Record]) -> int:
    """Return what most games' tags state, unless the clocks show more."""
    stated = [control[1] if (control := stated_control(each.tags)) else 0 for each in records]
    shown = increment_of([move.clock for move in each.moves] for each in records)
    return max(shown, mode(stated or [0]))


def _usual(counts: Counter[Conditions], baseline: Baseline | None) -> Conditions | None:
    """Return the commonest conditions. Within a variant, those that have a baseline come first."""
    ranked = [each for each, _ in counts.most_common()]
    alike = (each for each in ranked if each.chess960 == ranked[0].chess960)
    return next(
        (each for each in alike if baseline and baseline.under(each)), next(iter(ranked), None)
    )


def _strength(entrant: Entrant) -> int | None:
    """Return the rating after the event, as Regan's reports use, with what it may still lag by."""
    rating = listed_today(entrant)
    return rating and round(rating + entrant.rating_change + IMPROVING_LAG * entrant.is_improving)


def doubt_of(rating: int) -> float:
    return AMATEUR_DOUBT * min(1.0, max(0.0, (MASTER - rating) / (MASTER - AMATEUR)))


def listed_today(entrant: Entrant) -> int | None:
    dates = (played.record.tags.get("Date") for played in entrant.games)
    # The list in force at the event's start holds throughout. Unknown dates sort last.
    return entrant.rating and rating_today(entrant.rating, min(filter(None, dates), default=""))
