"""The fits, on made-up games whose truth is known."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from ops.calibration import expected_points, rating_event
from ops.calibration.rating.__main__ import calibrate
from ops.calibration.rating.curve import curve_of, noise_and_style
from ops.calibration.rating.fit import calibrated
from ops.calibration.rating.samples import rows_of, samples_of
from ops.harness.games import random_games
from plymill.model.choices import RatingScale
from plymill.model.errors import InputError
from plymill.model.evaluation import Analysis, Centipawns, Evaluation, Provenance
from plymill.scoring.rating.constants import Constants
from tests.reading.reading import read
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
        gap = number % 3 * 20
        tags |= {"WhiteElo": str(elo + gap), "BlackElo": str(elo - gap)}
        game = evaluated(loss - number % 3, loss + number % 3, depth=depth, **tags)
        games.append(replace(game, analysis=replace(game.analysis, engine=engine)))
    return games


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    path = tmp_path_factory.mktemp("league") / "league.ndjson"
    path.write_text("".join(f"{record_of(game).model_dump_json()}\n" for game in league()))
    return path


def rows(*games):
    """The same games stand for every scale. Their ratings tell them apart, as moves would."""
    samples = list(samples_of(games, RatingScale.LICHESS))
    return rows_of(
        each._replace(scale=scale, moves=f"{scale}{each.ratings}")
        for scale in RatingScale
        for each in samples
    )


def test_the_script_writes_constants_that_name_their_data_and_leaves_games_out(tmp_path, capsys):
    paths = [tmp_path / f"{name}.ndjson" for name in (*RatingScale, "unwanted")]
    records = [
        record_of(
            replace(
                game,
                moves=real.moves,
                analysis=replace(game.analysis, positions=game.analysis.positions[:33]),
            )
        ).model_dump_json()
        for game, real in zip(league(), read(random_games(39, plies=32, seed=2)), strict=False)
    ]
    for path, part in zip(
        paths, (records[::3], records[1::3], records[2::3], records[:1]), strict=True
    ):
        path.write_text("\n".join(part))

    calibrate(*([path] for path in paths), tmp_path / "constants.json")

    found = Constants.model_validate_json((tmp_path / "constants.json").read_text())
    assert [each.games for each in found.scales.values()] == [12, 13, 13]
    assert [(each.engine, each.preset, each.plan) for each in found.scales["fide"].searches] == [
        ("Test", "depth-10", 1)
    ]
    assert "1300-1599" in capsys.readouterr().out


def test_a_search_that_sees_bigger_losses_is_equated_and_marks_are_not_shrunk():
    table = rows(*league(), *league(factor=1.5, depth=18)[::2])

    found = calibrated(table)

    fit = found.constants.scales["lichess"]
    shallow, deep = fit.searches
    # Half as much loss again is worth 500 x ln 1.5 points.
    assert (shallow.equated(1600), deep.equated(1600)) == (1600, pytest.approx(1803, abs=60))
    assert np.polyfit(table.level, found.levels, 1)[0] == pytest.approx(1, abs=0.05)
    assert abs(found.levels - table.level).mean() < 150
    assert fit.level.weights["centipawn_loss"] < 0


def test_a_search_with_too_few_games_in_common_is_refused():
    with pytest.raises(InputError, match=r"games with \(depth-18.* among .* such as \(depth-10"):
        calibrated(rows(*league(), *league(depth=18)[:5]))


def test_a_curve_finds_a_bend_and_is_least_sure_where_games_are_few():
    dice = np.random.default_rng(1)
    ratings = np.concatenate([dice.uniform(600, 1400, 900), dice.uniform(2400, 3200, 900)])
    marks = np.minimum(ratings, 400 + 0.8 * ratings) + dice.normal(0, 200, 1800)

    curve = curve_of(ratings, marks, np.ones(1800), np.arange(3600).reshape(-1, 2), ratings > 0)

    assert [curve.mark_at(each) for each in (1000, 2800)] == pytest.approx([1000, 2640], abs=30)
    assert curve.error_at(1900) > 1.5 * curve.error_at(1000)


def test_what_a_players_games_share_is_told_from_what_they_do_not():
    dice = np.random.default_rng(1)
    players = np.column_stack([np.arange(2000) // 5, 400 + np.arange(2000)])
    errors = dice.normal(0, 150, 400)[players[:, 0]] + dice.normal(0, 300, 2000)

    assert noise_and_style(errors, players) == pytest.approx((300, 150), rel=0.1)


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
