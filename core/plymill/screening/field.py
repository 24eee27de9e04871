"""An event's players, with the moves of theirs that count."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import chess

from plymill.games.records import game_of_record
from plymill.ratings.fide import TimeControl, rating_today
from plymill.screening.baseline import conditions_of
from plymill.screening.entrants import Entrant, Seat
from plymill.screening.measure import Performance
from plymill.screening.moves import CountedMove, Play, plays_of
from plymill.screening.report import Conditions, Exclusion

# With less, a z-score is not near enough to normal, and one lucky game would decide it.
LEAST_MOVES = 60
LEAST_GAMES = 3


@dataclass(frozen=True, slots=True)
class Player:
    entrant: Entrant
    #: Those in which a move counts.
    games: list[tuple[Seat, list[CountedMove]]]
    excluded: Counter[Exclusion]

    @property
    def moves(self) -> int:
        return sum(len(moves) for _, moves in self.games)

    @property
    def has_enough(self) -> bool:
        return self.moves >= LEAST_MOVES and len(self.games) >= LEAST_GAMES

    @property
    def performance(self) -> Performance | None:
        """What a baseline can be asked about, if the player has a rating and a move that counts."""
        if not self.entrant.rating or not self.games:
            return None
        dates = [seat.record.tags.get("Date", "") for seat, _ in self.games]
        # The list in force at the event's start holds throughout. Unknown dates sort last.
        rating = rating_today(self.entrant.rating, min(filter(None, dates), default=""))
        return Performance(rating, [moves for _, moves in self.games])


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
        return len({seat.record.index for player in rated for seat, _ in player.games})


def field_of(entrants: Sequence[Entrant], time_control: TimeControl) -> Field:
    """Count everybody's moves. Each game's record must have an index of its own."""
    records = {seat.record.index: seat.record for entrant in entrants for seat in entrant.games}
    conditions: dict[int, Conditions | None] = {}
    plays: dict[int, dict[chess.Color, Play]] = {}
    for index, record in sorted(records.items()):
        game = game_of_record(record)
        conditions[index], plays[index] = conditions_of(game, time_control), plays_of(game)
    counts = Counter(filter(None, conditions.values()))
    usual = max(counts, key=counts.__getitem__, default=None)

    def player(entrant: Entrant) -> Player:
        counted = Player(entrant, [], Counter())
        for seat in entrant.games:
            play = plays[seat.record.index][seat.color]
            counted.excluded.update(play.excluded)
            if play.moves and usual and conditions[seat.record.index] == usual:
                counted.games.append((seat, play.moves))
            elif play.moves:
                counted.excluded["unlike_game"] += len(play.moves)
        return counted

    return Field(usual, [player(entrant) for entrant in entrants])
