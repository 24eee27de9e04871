"""One player's rating, as many games suggest it."""

import chess

from plymill.model.record import RatingEstimate, Record
from plymill.model.replay import boards_of, game_of_record
from plymill.scoring.endings import with_outcome
from plymill.scoring.rating.constants import constants
from plymill.scoring.rating.eligible import why_no_estimate
from plymill.scoring.rating.traits import levels, play_of


class RatingPool:
    """A player's own moves over any number of games, in constant memory."""

    __slots__ = ("_marks", "games")

    def __init__(self) -> None:
        #: How many of the games added had enough moves that count.
        self.games = 0
        # In whole points, so that the order of the games cannot matter.
        self._marks = 0

    def add(self, record: Record, color: chess.Color) -> None:
        add_sides(record, {color: self})

    def estimate(self) -> RatingEstimate | None:
        """Return the rating on Lichess's scale, with an 80% interval."""
        if not self.games:
            return None
        return constants().pool.estimate(self._marks / self.games, self.games)


def add_sides(record: Record, pools: dict[chess.Color, RatingPool]) -> None:
    """Add a game to the pool of either or each side, and replay it only once."""
    if not (pools and record.basis):
        return
    game, fit = game_of_record(record), constants()
    assert game.analysis
    if why_no_estimate(game, game.analysis):
        return
    boards = boards_of(game)
    analysis = with_outcome(game, game.analysis, boards)
    _, offset = fit.offsets(analysis)
    for color, pool in pools.items():
        if play := play_of(game, analysis, boards, color):
            pool.games += 1
            pool._marks += round(fit.pool.of(levels(play, fit.typical)) + offset)
