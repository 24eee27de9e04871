import pytest

from ops.calibration.accuracy import Player, Sample, fit
from plymill.model.evaluation import Analysis, Centipawns, Evaluation
from plymill.model.replay import boards_of
from plymill.scoring.accuracy import Constants
from plymill.scoring.turn import turns_of
from tests.scoring.reviewing import QUIET
from tests.support import game_of


def test_the_fit_finds_the_constants_behind_made_up_accuracies():
    true = Constants(logit_per_centipawn=0.003, stretch=0.5, decay=0.1, cushion=30)
    game = game_of("Rc1 Rc8 Ra1 Ra8", QUIET)
    samples = []
    for lead in (0, 300, 700):
        for small, large in ((10, 40), (20, 300), (60, 900)):
            scores = (lead, lead - small, lead, lead - large, 0)
            analysis = Analysis(tuple(Evaluation(Centipawns(each)) for each in scores))
            turns = turns_of(game, analysis, boards_of(game))[::2]
            shown = true.of_game([true.of_move(turn) for turn in turns])
            samples.append(Sample("made up", Player(rating=1500, accuracy=shown), turns))

    assert dict(fit(samples)) == pytest.approx(dict(true), rel=0.01)
