import pytest

from plymill.model.choices import PresetName
from plymill.model.errors import InputError
from plymill.planning.presets import PRESETS, choose_preset, preset_named
from tests.planning.scripted_plans import carry_out, first_pass, immortal, script


def efforts(preset):
    """Of all passes, in a game with a blunder at every other move."""
    game = immortal()
    assignments, _ = carry_out(game, preset, script(game, lambda ply, _: ply % 2 * -500, {4}))
    return {search.effort for each in assignments for search in each.unit.searches}


def test_quick_is_limited_by_nodes_alone():
    found = {(each.nodes, each.depth, each.lines) for each in efforts(PRESETS["quick"])}

    assert found == {(20_000, None, 1)}


def test_lichess_is_a_million_nodes():
    assert {(each.nodes, each.depth) for each in efforts(PRESETS["lichess"])} == {(10**6, None)}


def test_units_are_shorter_where_each_search_is_long():
    def longest(name):
        return max(len(each.plies) for each in first_pass(immortal(), PRESETS[name]))

    assert longest("quick") > longest("deep") >= longest("lichess")


@pytest.mark.parametrize(
    "choice",
    [
        *({"preset": name} for name in PresetName),
        {"depth": 1},
        {"depth": 40, "lines": 5},
        {"nodes": 5000, "lines": 2},
    ],
)
def test_a_presets_name_is_enough_to_make_it_again(choice):
    preset = choose_preset(**choice)

    assert preset_named(preset.name) == preset


def test_the_default_is_standard():
    assert choose_preset() is PRESETS["standard"]


@pytest.mark.parametrize(
    ("choice", "complaint"),
    [
        ({"preset": PresetName.QUICK, "depth": 9}, "Choose one"),
        ({"lines": 2}, "goes with a depth"),
        ({"depth": 0}, "from 1 to 40, not 0"),
        ({"nodes": 10}, "from 1,000"),
        ({"depth": 9, "lines": 6}, "from 1 to 5, not 6"),
    ],
)
def test_a_bad_choice_is_explained(choice, complaint):
    with pytest.raises(InputError, match=complaint):
        choose_preset(**choice)
