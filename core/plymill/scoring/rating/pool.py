"""What each game adds to a rating estimate that is pooled over many games."""

from collections.abc import Collection

import chess

from plymill.model.record import Record
from plymill.model.replay import boards_of, game_of_record
from plymill.scoring.endings import with_outcome
from plymill.scoring.rating.constants import constants
from plymill.scoring.rating.eligible import why_no_estimate
from plymill.scoring.rating.traits import levels, play_of


def pool_marks(record: Record, colors: Collection[chess.Color]) -> dict[chess.Color, int]:
    """Return the rating that its own moves suggest for each of *colors* that has enough of them.

    Marks are whole points, so that their sum cannot depend on the order of the games.
    """
    if not (colors and record.basis):
        return {}
    game, fit = game_of_record(record), constants()
    assert game.analysis
    if why_no_estimate(game, game.analysis):
        return {}
    boards = boards_of(game)
    analysis = with_outcome(game, game.analysis, boards)
    _, offset = fit.offsets(analysis)
    return {
        color: round(fit.pool.of(levels(play, fit.typical)) + offset)
        for color in colors
        if (play := play_of(game, analysis, boards, color))
    }
