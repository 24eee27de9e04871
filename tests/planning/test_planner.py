import random
from contextlib import closing
from dataclasses import replace
from functools import cache

import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plymill.engine.locate import find_engine
from plymill.engine.slot import Slot
from plymill.model.choices import PresetName
from plymill.model.evaluation import Mate
from plymill.planning.candidates import Candidates
from plymill.planning.presets import PRESETS, adaptive
from plymill.settings import Settings
from tests.planning.scripted_plans import analyse, carry_out, first_pass, immortal, script
from tests.support import OPERA, game_of

SMALL = adaptive(PresetName.STANDARD, first=1000, review=4000, screen=500, runner_up=2000)


@pytest.fixture(scope="module")
def stockfish():
    engine = find_engine(Settings())
    with closing(Slot(engine.path, engine.identity)) as slot:
        search = cache(slot.search)
        yield lambda assignment: search(assignment.unit)


def erratic(game, seed):
    """An engine whose every answer is a new guess."""
    chance = random.Random(seed)
    scores = [0, 30, -70, 150, -400, 2000, Mate(3, chess.WHITE), Mate(5, chess.BLACK)]
    best = {ply for ply in range(len(game.moves)) if chance.random() < 0.5}
    return script(game, lambda *_: chance.choice(scores), best, runner_up=-200)


@settings(max_examples=40)
@given(st.sampled_from(list(PRESETS.values())), st.integers(1, 87), st.integers())
def test_every_plan_ends_with_every_position_evaluated(preset, plies, seed):
    game = immortal(plies)

    assignments, analysis = carry_out(game, preset, erratic(game, seed))

    first = sorted(ply for each in assignments if each.pass_number == 0 for ply in each.plies)
    assert first == list(range(plies + 1))
    for each in assignments:
        is_backward = not isinstance(preset.passes[each.pass_number], Candidates)
        assert list(each.plies) == sorted({*each.plies}, reverse=is_backward)
    assert all(each.score and each.depth and each.best for each in analysis.positions)
    assert analysis.engine.nodes == 100 * sum(len(each.plies) for each in assignments)


@settings(max_examples=15)
@given(st.integers())
def test_the_order_of_results_changes_nothing(seed):
    game, preset = immortal(), PRESETS["standard"]

    def shuffled(results):
        return random.Random(seed).sample(results, len(results))

    in_order = carry_out(game, preset, erratic(game, seed))

    assert carry_out(game, preset, erratic(game, seed), order=shuffled) == in_order


def test_no_search_replaces_a_longer_one():
    game, standard = immortal(), PRESETS["standard"]
    reviews = replace(standard, passes=standard.passes[:5])

    assignments, _ = carry_out(game, reviews, erratic(game, 1))

    most = {}
    for each in assignments:
        for ply, search in zip(each.plies, each.unit.searches, strict=True):
            assert search.effort.nodes >= most.get((ply, each.pass_number - 1), 0)
            most |= {(ply, later): search.effort.nodes for later in range(each.pass_number, 5)}


def test_morphys_queen_sacrifice_gets_a_second_line_and_the_forced_reply_none(stockfish):
    _, positions = analyse(game_of(OPERA), SMALL, stockfish)
    sacrifice, reply, mate, end = positions[30:]

    assert (sacrifice.best, sacrifice.score) == ("b3b8", Mate(2, chess.WHITE))
    assert sacrifice.alternatives[0].moves[0] != "b3b8"
    assert reply.alternatives == mate.alternatives == ()
    assert (end.score, end.depth) == (Mate(0, chess.WHITE), None)


@pytest.mark.parametrize("plies", [70, 87])
def test_a_game_that_has_grown_costs_only_its_tail(stockfish, plies):
    before, _ = carry_out(immortal(plies - 2), SMALL, stockfish)
    after, _ = carry_out(immortal(plies), SMALL, stockfish)

    done = {each.unit for each in before}
    new = [each for each in after if each.unit not in done]
    assert any(each.pass_number for each in after if each.unit in done)
    # The later, short passes may reach back from the new moves.
    assert min(ply for each in new if each.pass_number <= 1 for ply in each.plies) >= 48


def test_games_share_the_units_of_their_common_opening():
    spanish, italian = (game_of(f"e4 e5 Nf3 Nc6 {move} Nf6") for move in ("Bb5", "Bc4"))
    others = {each.unit for each in first_pass(italian, PRESETS["quick"])}

    shared = [each.plies for each in first_pass(spanish, PRESETS["quick"]) if each.unit in others]

    assert shared == [(1, 0), (3, 2)]


@pytest.mark.parametrize(
    "game",
    [
        game_of("Kg7 Kb2", "7k/8/8/8/8/8/8/K7 b - - 0 1"),
        game_of("Kxb2 Kg7", "7k/8/8/8/8/8/1r6/K7 w - - 0 1"),
        game_of("Qf7", "7k/8/8/8/8/8/5Q2/K7 w - - 0 1"),
        game_of("O-O O-O", "1r3kr1/pppppppp/8/8/8/8/PPPPPPPP/1R3KR1 w GBgb - 0 1", chess960=True),
    ],
    ids=["dead from the start", "dead after a capture", "stalemate", "Chess960"],
)
def test_odd_games_are_planned_to_the_end(stockfish, game):
    _, positions = analyse(game, SMALL, stockfish)

    assert len(positions) == len(game.moves) + 1
    assert all(each.score is not None for each in positions)


def test_searching_on_for_a_longer_line_changes_no_score_or_choice():
    game, standard = immortal(87), PRESETS["standard"]
    without = replace(standard, passes=standard.passes[:-1])

    (longer, one), (shorter, other) = (
        carry_out(game, preset, erratic(game, seed=1)) for preset in (standard, without)
    )

    assert len(longer) > len(shorter)
    assert [(each.score, each.best) for each in one.positions] == [
        (each.score, each.best) for each in other.positions
    ]
