import json
import math
import random

import pytest
from typer.testing import CliRunner

from plymill.model.errors import InputError
from plymill.ratings import bounds
from plymill.ratings.bounds import Result
from plymill.ratings.glicko import GlickoGame, rate_glicko, rate_glicko2
from plymill_cli.main import app

GLICKMANS = "1500 200 1400 30 win 1550 100 loss 1700 300 loss"


def printed(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False).stdout


def answer(command):
    return json.loads(printed(f"{command} --format json"))


def test_elo_gives_the_table_and_the_curve_side_by_side():
    assert printed("elo 1500 1900 win --k 20") == (
        " Opponent     Score  Expected  On curve    Change\n"
        "─────────────────────────────────────────────────\n"
        "     1900         1      0.08     0.091    +18.40\n"
        "\n"
        "New rating    1518 (+18 with K 20)\n"
        "Performance   2700\n"
    )


@pytest.mark.parametrize(
    ("command", "figures", "note"),
    [
        ("2649 2000 win", {"expected": 0.92, "change": 1, "k": 10}, "counts as 400"),
        ("2650 2000 win", {"expected": 0.99, "change": 0}, "counts in full"),
        ("2650 2100 win --time-control rapid", {"expected": 0.92}, "counts as 400"),
        ("2650 2000 loss --time-control blitz", {"change": 0, "performance": None}, "not rated"),
        ("2000 2000 loss", {"k": 20, "new_rating": 1990}, "assumed"),
        ("2000 --junior" + " 2000 win" * 18, {"k": 38, "change": 342}, "cut from 40 to 38"),
        ("1405 1405 loss --k 20", {"new_rating": 1395}, "withdraws"),
        ("unrated" + " 2000 draw" * 5, {"new_rating": 1943, "change": None}, "imaginary"),
        ("unrated unrated win" + " 2000 win" * 4, {"new_rating": None}, "five games"),
        ("unrated" + " 2000 loss" * 5, {"new_rating": None, "performance": 1200}, "dropped"),
        ("unrated 1400 draw" + " 1400 loss" * 4, {"new_rating": None}, "under 1400"),
    ],
)
def test_elo_names_the_rule_that_bit(command, figures, note):
    report = answer(f"elo {command}")

    assert {name: report[name] for name in figures} == figures
    assert [note in each for each in report["notes"]] == [True]


def test_a_half_is_rounded_away_from_zero():
    assert answer("elo 2000 2000 loss --k 25")["change"] == -13


def test_a_result_may_be_typed_as_a_score():
    typed = answer("elo 2000 1900 1 1950 ½ 2050 0,5 2100 0 2000 Win")
    assert typed == answer("elo 2000 1900 win 1950 draw 2050 draw 2100 loss 2000 win")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("elo 1500 1900", "OPPONENT RESULT"),
        ("elo 1500 1900 1-0", '"1-0" is no result'),
        ("elo 15oo 1900 win", '"15oo" is no rating'),
        ("elo 1500 19000 win", "from 100 to 4000, not 19000"),
        ("elo 1500 1900 win --k 0", "K must be"),
        ("elo 1500 1900 win --k 20 --junior", "not both"),
        ("elo 1500" + " 1500 win" * 701, "number of games"),
        ("glicko 1500 nan", "deviation must be"),
        ("glicko 1500 200 1400 win", "OPPONENT RD RESULT"),
        ("glicko2 1500 200 --tau 0", "Tau must be"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_is_refused_with_its_cause(command, cause):
    with pytest.raises(InputError, match=cause):
        printed(command)


def test_both_glickos_give_glickmans_example():
    assert "1464.11 (-35.89)\nNew deviation   151.40\n" in printed(f"glicko {GLICKMANS}")
    assert "151.52\nNew volatility  0.059996\n" in printed(f"glicko2 {GLICKMANS}")


def test_a_deviation_grows_while_idle_but_not_past_a_newcomers():
    assert answer("glicko 1800 50 --periods 1")["new_rd"] == pytest.approx(math.hypot(50, 34.6))
    assert answer("glicko 1800 50 --periods 500")["new_rd"] == 350


def test_an_upset_raises_the_volatility():
    assert rate_glicko2(1500, 50, [GlickoGame(2200, 50, Result.WIN)] * 5).new_volatility > 0.06


def test_any_glicko_within_the_bounds_ends_with_finite_figures():
    chance = random.Random(1)

    def any_of(limits):
        return chance.choice([limits.low, limits.high, chance.uniform(limits.low, limits.high)])

    for _ in range(2000):
        player = any_of(bounds.RATING), any_of(bounds.DEVIATION)
        game = GlickoGame(any_of(bounds.RATING), any_of(bounds.DEVIATION), chance.choice([*Result]))
        games = [game] * chance.choice([1, 2, 30])
        first = rate_glicko(*player, games)
        second = rate_glicko2(*player, games, any_of(bounds.VOLATILITY), any_of(bounds.TAU))
        assert 0 < first.new_rd <= round(player[1], 4)
        assert math.isfinite(first.new_rating + second.new_rating + second.new_volatility)
