"""An event's players, with the moves of theirs that count."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import chess

from plymill.events.screening.baseline import conditions_of
from plymill.events.screening.measure import Performance
from plymill.events.screening.moves import CountedMove, SideMoves, counted_moves
from plymill.events.screening.report import Conditions, Exclusion, Mark
from plymill.model.record import Record
from plymill.model.replay import game_of_record
from plymill.ratings.fide import TimeControl, rating_today

# With less, a z-score is not near enough to normal, and one lucky game would decide it.
LEAST_MOVES = 60
LEAST_GAMES = 3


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

    @property
    def performances(self) -> list[Performance]:
        return [performance for player in self.players if (performance := player.performance)]

    @property
    def rated_games(self) -> int:
        """How many games the performances come from."""
        rated = [player for player in self.players if player.performance]
        return len({played.record.index for player in rated for played, _ in player.games})


def field_of(entrants: Sequence[Entrant], time_control: TimeControl) -> Field:
    """Count everybody's moves. Each game's record must have an index of its own."""
    records = {
        played.record.index: played.record for entrant in entrants for played in entrant.games
    }
    conditions: dict[int, Conditions | None] = {}
    plays: dict[int, dict[chess.Color, SideMoves]] = {}
    for index, record in sorted(records.items()):
        game = game_of_record(record)
        conditions[index], plays[index] = conditions_of(game, time_control), counted_moves(game)
    counts = Counter(filter(None, conditions.values()))
    usual = max(counts, key=counts.__getitem__, default=None)

    ratings = {
        (played.record.index, played.color): rating
        for entrant in entrants
        if (rating := _rating_today(entrant))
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
        if not games or not (rating := _rating_today(entrant)):
            return Player(entrant, games, excluded, None)
        opponents = [ratings.get((played.record.index, not played.color)) for played, _ in games]
        performance = Performance(rating, [moves for _, moves in games], opponents)
        return Player(entrant, games, excluded, performance)

    return Field(usual, [player(entrant) for entrant in entrants])


def _rating_today(entrant: Entrant) -> int | None:
    dates = (played.record.tags.get("Date") for played in entrant.games)
    # The list in force at the event's start holds throughout. Unknown dates sort last.
    return entrant.rating and rating_today(entrant.rating, min(filter(None, dates), default=""))
