"""What reconciling scores does to an estimate: it takes out noise, which passes for better play."""

from collections.abc import Iterable
from dataclasses import replace

import chess
import numpy as np

from plymill.model.evaluation import Analysis, Line
from plymill.model.game import Game
from plymill.model.replay import boards_of
from plymill.planning.knowledge import Knowledge
from plymill.planning.presets import PRESETS
from plymill.planning.timeline import timeline_of
from plymill.planning.unit import Effort, Found
from plymill.scoring.rating.constants import Constants, Reconciling
from plymill.scoring.rating.traits import levels, play_of


def reconciling(games: Iterable[Game], fit: Constants) -> Reconciling | None:
    """Measure it on the games of the deepest search that left its scores as they were."""
    presets = [name for name, preset in PRESETS.items() if preset.reconciles]
    plain = [each.preset for each in fit.searches if each.preset not in (None, *presets)]
    changes = []
    for game in games:
        if (analysis := game.analysis) and analysis.engine and analysis.engine.preset in plain[-1:]:
            before, after = (
                _marks(game, each, fit) for each in (analysis, _agreed(game, analysis))
            )
            changes += list(np.subtract(before, after))
    if not changes:
        return None
    game_offset, pool_offset = np.mean(changes, axis=0).round()
    return Reconciling(presets=presets, game_offset=game_offset, pool_offset=pool_offset)


def _agreed(game: Game, analysis: Analysis) -> Analysis:
    known = Knowledge(timeline_of(game))
    for ply, each in enumerate(analysis.positions):
        if each.score:
            found = Found((Line(each.score, each.line),), depth=each.depth or 0, nodes=0)
            known.learn([ply], (found,), Effort(nodes=0))
    return replace(analysis, positions=tuple(known.evaluations(known.reconciled_scores())))


def _marks(game: Game, analysis: Analysis, fit: Constants) -> list[tuple[float, float]]:
    boards = boards_of(game)
    plays = filter(None, (play_of(game, analysis, boards, color) for color in chess.COLORS))
    sides = [levels(play, fit.typical) for play in plays]
    return [(fit.game.of(side), fit.pool.of(side)) for side in sides]
