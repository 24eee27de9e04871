import chess
import pytest

from ops.calibration.accuracy import Player, Sample, fit
from plymill.model.evaluation import Analysis, Centipawns, Evaluation, Mate
from plymill.model.replay import boards_of
from plymill.scoring.accuracy import Constants
from plymill.scoring.turn import turns_of
from tests.scoring.reviewing import QUIET
from tests.support import game_of


def test_the_fit_finds_the_constants_behind_made_up_accuracies():
    true = Constants(
        turning_weight=1.5,
        won_weight=0.9,
        decided_weight=0.5,
        mate_step=12,
        decay=0.004,
        cushion=30,
        length_power=0.1,
    )
    game = game_of("Rc1 Rc8 Ra1 Ra8", QUIET)
    courses = [
        [Centipawns(each) for each in (lead, lead - small, lead, lead - large, 0)]
        for lead in (0, 300, 700, 1000)
        for small, large in ((10, 40), (20, 300), (60, 900))
    ]
    courses.append([Mate(moves, chess.WHITE) for moves in (3, 8, 7, 12, 11)])
    samples = []
    for scores in courses:
        turns = turns_of(game, Analysis(tuple(map(Evaluation, scores))), boards_of(game))[::2]
        shown = true.of_game([true.of_move(turn) for turn in turns])
        samples.append(Sample("made up", Player(rating=1500, accuracy=shown), turns))

    assert dict(fit(samples)) == pytest.approx(dict(true), rel=0.01)
