import math
import random

import pytest

from ops.calibration.norms.fit import fit_norms
from ops.calibration.norms.sides import Sample
from tests.players.made_up import games

[GAME] = games(1)


def sample(player, rating, errors, number, search="shallow"):
    counts = {"moves": 1000, "errors": errors}
    own = {"rating": rating, "counts": counts, "digest": f"{player}{number}", "search": search}
    return Sample(player, None, GAME.facts.model_copy(update=own | {"opponent": own["digest"]}))


def test_the_fit_finds_the_slope_and_a_searchs_offset_despite_one_odd_account():
    dice, samples = random.Random(1), []
    for number in range(300):
        rating = dice.randrange(1000, 2200)
        errors = 1000 / (1 + math.exp(2 + 0.6 * (rating - 1600) / 1000))
        samples.append(sample(f"p{number}", rating, errors, 0))
        samples.append(sample(f"p{number}", rating, 0.8 * errors, 0, "standard"))
        samples.append(sample("odd", 1600, 240, number))

    norm = fit_norms(samples).measures["errors"]

    assert norm.share(GAME.facts.setting(1600).terms(), "shallow") == pytest.approx(0.12, abs=0.005)
    assert norm.per_rating_point == pytest.approx(-0.0006, rel=0.1)
    assert norm.searches["standard"].offset == pytest.approx(-0.25, abs=0.01)
    assert "quick" not in norm.searches
