"""What one game says of its players' ratings, and which games say nothing."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import chess

from plymill.model.choices import PresetName, RatingScale
from plymill.model.evaluation import Analysis
from plymill.model.game import Game, Notice
from plymill.model.record import Record
from plymill.model.replay import boards_of, game_of_record
from plymill.scoring.endings import with_outcome
from plymill.scoring.rating.constants import constants
from plymill.scoring.rating.habits import own_moves_of
from plymill.scoring.rating.patterns import patterns_of
from plymill.scoring.rating.scale import scale_of
from plymill.scoring.rating.traits import has_enough, levels, traits_of

# The shallowest search of the fit.
LEAST_DEPTH = 9
# Not the mean depth, which stored openings and simple endings lift above the search's own.
MOST_SHALLOW_SHARE = 0.25
UNUSUAL_START = Notice("unusual_start", "No rating is estimated for a game from another start.")
FEW_MOVES = Notice("few_moves", "No rating is estimated from fewer than ten evaluated moves.")
SHALLOW_SEARCH = Notice(
    "shallow_search", f"No rating is estimated from a search below depth {LEAST_DEPTH}."
)


@dataclass(frozen=True, slots=True)
class Mark:
    """One side's view of a game. Its figures are wild for one game, but right on average.

    They are whole points, so that a sum cannot depend on the order of the games.
    """

    scale: RatingScale
    #: For the mean of both players' ratings, by way of the scale's `Curve`.
    level: int
    #: The side's rating less the opponent's.
    gap: int = 0

    def reversed(self) -> "Mark":
        return replace(self, gap=-self.gap)


def why_no_estimate(game: Game, analysis: Analysis) -> Notice | None:
    """Return what rules out an estimate for both sides of *game*, if anything does."""
    if game.chess960 or game.start_fen:
        return UNUSUAL_START
    return SHALLOW_SEARCH if is_shallow(analysis) else None


def is_shallow(analysis: Analysis) -> bool:
    """Say whether a game was searched less well than any that the estimate was fitted on."""
    # A preset searches enough nodes, whatever depths they reach.
    if analysis.engine and analysis.engine.preset in tuple(PresetName):
        return False
    depths = [each.depth for each in analysis.positions if each.depth]
    return sum(depth < LEAST_DEPTH for depth in depths) > MOST_SHALLOW_SHARE * len(depths)


def marks_of(
    game: Game, analysis: Analysis, boards: Sequence[chess.Board], scales: Collection[RatingScale]
) -> dict[chess.Color, list[Mark]]:
    """Return a mark on each of *scales*, for each side that has enough evaluated moves."""
    fit = constants()
    traits, features = {}, []
    for color in chess.COLORS:
        if has_enough(moves := own_moves_of(game, analysis, boards, color)):
            traits[color] = levels(traits_of(moves), fit.typical)
            features.append(traits[color] | patterns_of(moves))
    if not traits:
        return {}
    gap = 0
    if len(traits) == len(chess.COLORS):
        white, black = traits[chess.WHITE], traits[chess.BLACK]
        gap = round(fit.gap.of({name: white[name] - black[name] for name in white}))
    whites = []
    for scale in scales:
        own = fit.scales[scale]
        level = sum(map(own.level.of, features)) / len(features)
        whites.append(Mark(scale, round(own.equated(level, analysis)), gap))
    return {color: whites if color else [each.reversed() for each in whites] for color in traits}


def marks_of_record(
    record: Record, scales: Collection[RatingScale] = (), boards: Sequence[chess.Board] = ()
) -> dict[chess.Color, list[Mark]]:
    """As `marks_of`, by default on the game's own scale. Its *boards* spare a replay."""
    game = game_of_record(record)
    if not game.analysis or why_no_estimate(game, game.analysis):
        return {}
    boards = boards or boards_of(game)
    analysis = with_outcome(game, game.analysis, boards)
    return marks_of(game, analysis, boards, scales or [scale_of(game)])
