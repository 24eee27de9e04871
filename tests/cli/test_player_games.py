import pytest

from plymill.model.choices import DEFAULT_MODEL, PresetName
from plymill.planning.order import Order
from plymill.planning.presets import choose_preset
from plymill.scoring.score import score
from plymill_cli.player_games import needs_search
from tests.planning.scripted_plans import carry_out, script
from tests.reading.reading import read_one

BARE = read_one("1. e4 e5 2. Nf3 *")
SCORED = read_one("1. e4 {[%eval 0.3]} e5 {[%eval 0.3]} 2. Nf3 {[%eval 0.2]} *")
WITH_A_GAP = read_one("1. e4 {[%eval 0.3]} e5 2. Nf3 {[%eval 0.2]} *")
FORFEIT = read_one('[White "Ann"]\n[Result "1-0"]\n\n1-0')


@pytest.fixture
def games():
    _, analysis = carry_out(BARE, choose_preset(depth=8), script(BARE, lambda *_: 0))
    record = read_one(score(BARE, analysis, 0, DEFAULT_MODEL).model_dump_json())
    return {"bare": BARE, "gap": WITH_A_GAP, "scored": SCORED, "record": record, "none": FORFEIT}


@pytest.mark.parametrize(
    ("order", "needs_lines", "searched"),
    [
        (None, True, []),
        (Order(), False, ["bare", "gap"]),
        (Order(), True, ["bare", "gap", "scored"]),
        (Order(preset=PresetName.QUICK), False, ["bare", "gap", "scored", "record"]),
        (Order(depth=9), True, ["bare", "gap", "scored", "record"]),
    ],
)
def test_a_game_is_searched_if_that_is_asked_or_it_lacks_what_is_needed(
    games, order, needs_lines, searched
):
    chosen = [name for name in games if needs_search(games[name], order, needs_lines=needs_lines)]

    assert chosen == searched
