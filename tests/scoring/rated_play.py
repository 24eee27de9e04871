"""Real moves with made-up evaluations, so that a test can say how well each side played."""

from dataclasses import replace

from plymill.model.choices import ModelName
from plymill.model.evaluation import Analysis, Centipawns, Evaluation
from plymill.scoring.score import score
from tests.support import OPERA, game_of


def evaluated(white_loss=30, black_loss=30, sans=OPERA, depth=14, **tags):
    """The game in which each move of a side loses the same number of centipawns."""
    game = game_of(sans, **tags)
    scores = [20]
    for ply in range(len(game.moves)):
        scores.append(scores[-1] + (black_loss if ply % 2 else -white_loss))
    positions = tuple(Evaluation(Centipawns(cp), depth=depth) for cp in scores)
    return replace(game, analysis=Analysis(positions))


def record_of(game, model=ModelName.REVIEW):
    return score(game, game.analysis, 0, model)
