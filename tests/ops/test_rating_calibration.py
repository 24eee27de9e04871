"""The fits, on made-up games whose truth is known."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from ops.calibration import expected_points, rating_event
from ops.calibration.rating.__main__ import calibrate
from ops.calibration.rating.fit import calibrated
from ops.calibration.rating.sides import sides_of
from plymill.model.errors import InputError
from plymill.model.evaluation import Analysis, Centipawns, Evaluation, Provenance
from plymill.scoring.rating.constants import Constants
from tests.scoring.rated_play import evaluated, record_of
from tests.support import game_of


def league(factor=1.0, depth=10):
    """Twenty pairs of players meet three times. The higher rated, the less they lose."""
    dice, games = random.Random(1), []
    engine = Provenance("Test", None, f"depth-{depth}", 1, None, 1)
    for number in range(60):
        elo = 1000 + number // 3 * 70 + number % 3
        loss = round(factor * 150 * math.exp((1000 - elo) / 500 + dice.gauss(0, 0.2)))
        tags = {
            "White": f"W{number // 3}",
            "Black": f"B{number // 3}",
            "Source": str(number // 3 % 4),
        }
        game = evaluated(loss, loss, depth=depth, WhiteElo=str(elo), BlackElo=str(elo), **tags)
        games.append(replace(game, analysis=replace(game.analysis, engine=engine)))
    return games


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    path = tmp_path_factory.mktemp("league") / "league.ndjson"
    path.write_text("".join(f"{record_of(game).model_dump_json()}\n" for game in league()))
    return path


def test_the_script_writes_constants_that_name_their_data(records, tmp_path, capsys):
    calibrate([records], tmp_path / "constants.json")

    found = Constants.model_validate_json((tmp_path / "constants.json").read_text())
    assert [(each.engine, each.preset, each.games) for each in found.searches] == [
        ("Test", "depth-10", 60)
    ]
    assert found.game.weights["centipawn_loss"] < 0
    assert "1300-1599" in capsys.readouterr().out


def test_a_search_that_sees_bigger_losses_gets_an_offset_and_pools_are_not_shrunk():
    sides = sides_of(league() + league(factor=1.5, depth=18)[::2])

    found = calibrated(sides)

    shallow, deep = found.constants.searches
    # Half as much loss again is worth 500 x ln 1.5 points.
    assert (shallow.pool_offset, deep.pool_offset) == (0, pytest.approx(203, abs=50))
    assert np.polyfit(sides.rating, found.marks, 1)[0] == pytest.approx(1, abs=0.05)
    assert abs(found.by_source - sides.rating).mean() < 150


def test_a_search_with_too_few_games_in_common_is_refused():
    with pytest.raises(InputError, match="games with depth-18 must be among those with depth-10"):
        sides_of(league() + league(depth=18)[:5])


def test_an_events_estimates_are_set_against_its_ratings(records, capsys):
    rating_event.compare([records], least_games=3)

    assert float(capsys.readouterr().out.partition("Correlation ")[2][:4]) > 0.8
    with pytest.raises(InputError, match="4 analysed games"):
        rating_event.compare([records], least_games=4)


def test_the_curve_behind_made_up_results_is_found_again():
    dice, games, moves = random.Random(1), [], game_of("e4")
    for number in range(6000):
        elo, cp = dice.randrange(800, 2600), dice.randrange(-700, 700)
        is_won = dice.random() < 1 / (1 + math.exp(-0.003 * 2 ** ((elo - 1500) / 1000) * cp))
        tags = {"WhiteElo": str(elo), "BlackElo": str(elo), "Source": str(number % 2)}
        tags["Result"] = "1-0" if is_won else "0-1"
        analysis = Analysis((Evaluation(), Evaluation(Centipawns(cp))))
        games.append(replace(moves, tags=tags, analysis=analysis))

    found = expected_points.fit(expected_points.positions_of(games), np.ones(6000, dtype=bool))

    assert found == pytest.approx((0.003, 2), rel=0.1)
