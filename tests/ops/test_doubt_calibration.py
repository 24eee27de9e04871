import json
import random
from dataclasses import replace

import pytest

from ops.calibration.doubt import calibrate
from plymill.model.choices import ModelName
from plymill.model.errors import InputError
from plymill.model.evaluation import Centipawns
from plymill.planning.doubt import FIT_FILE, SIGNS
from plymill.planning.presets import PRESETS
from plymill.scoring.score import score
from tests.events.screening.made_up import made_up_game
from tests.support import EXAMPLE


def test_the_shipped_fit_is_of_the_first_pass_of_standard():
    fit = json.loads(FIT_FILE.read_bytes())

    assert fit["preset"] == f"nodes-{PRESETS['standard'].passes[0].effort.nodes}"
    assert tuple(fit["weights"]) == SIGNS


def test_the_fit_finds_where_the_first_pass_errs(tmp_path):
    records, reference, output = (tmp_path / name for name in ("a.ndjson", "b.ndjson", "fit.json"))
    games, chance = [made_up_game(seed, (0.5, 0.5)) for seed in range(30)], random.Random(0)

    def with_another_opening(game):
        positions = [
            replace(each, score=Centipawns(each.score.cp + chance.randint(-80, 80) * (ply < 10)))
            for ply, each in enumerate(game.analysis.positions)
        ]
        return replace(game, analysis=replace(game.analysis, positions=tuple(positions)))

    for path, some in ((records, games), (reference, map(with_another_opening, games))):
        scored = (score(game, game.analysis, 0, ModelName.LICHESS) for game in some)
        path.write_text("".join(f"{each.model_dump_json()}\n" for each in scored))

    calibrate(records, reference, output)

    assert json.loads(output.read_text())["weights"]["is_opening"] > 1
    with pytest.raises(InputError, match="reference has evaluations"):
        calibrate(records, EXAMPLE)
