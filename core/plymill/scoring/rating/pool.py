"""One player's rating, as many games suggest it."""

import math

import chess

from plymill.games.records import game_of_record
from plymill.record import RatingEstimate, Record
from plymill.scoring.rating.constants import constants
from plymill.scoring.rating.features import plays_of
from plymill.scoring.replay import boards_of


class RatingPool:
    """A player's games, in constant memory."""

    def __init__(self) -> None:
        #: How many of the games added had enough moves that count.
        self.games = 0
        self._marks = 0.0

    def add(self, record: Record, color: chess.Color) -> None:
        game = game_of_record(record)
        if game.analysis and (play := plays_of(game, game.analysis, boards_of(game)).get(color)):
            self.games += 1
            self._marks += constants().mark(play.features)

    def estimate(self) -> RatingEstimate | None:
        if not self.games:
            return None
        fit = constants()
        value = min(3200, max(400, (self._marks / self.games - fit.offset) / fit.slope))
        half = 1.2816 * math.sqrt(fit.style**2 + fit.noise**2 / self.games)
        return RatingEstimate(
            value=round(value), low=max(0, round(value - half)), high=round(value + half)
        )
