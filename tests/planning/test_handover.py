"""A scripted search, and sets whose scores are offset from it on purpose."""

import chess
import pytest
from hypothesis import given, settings, strategies

from plymill.model.choices import ModelName
from plymill.model.evaluation import Centipawns, Line, Mate
from plymill.planning.opening_set import OpeningSet, Origin, pack_set
from plymill.planning.presets import PRESETS, choose_preset
from plymill.planning.unit import Found
from plymill.scoring.score import score
from tests.planning.scripted_plans import ENGINE, OTHER_MOVE, carry_out, immortal, script
from tests.support import game_of

# No opening's name covers these moves, so no Book label can hide an error.
GAME = game_of("a3 h6 Ra2 Rh7 b3 g6 Rb2 Rg7 c3 f6 Rc2 Rf7 d3 e6 Rd2 Re7")
UNIFORM = choose_preset(depth=8)
ERRORS = {"inaccuracy", "mistake", "miss", "blunder"}
STORED_DEPTH = 30


def set_of(game, lines):
    """Return a set that has `lines[ply]` for the game's first positions."""
    board, found = game.start(), {}
    for ply, its_lines in enumerate(lines):
        if ply:
            board.push_uci(game.moves[ply - 1].uci)
        found[board.epd()] = Found(tuple(its_lines), STORED_DEPTH, 10**6)
    return OpeningSet(pack_set(Origin(ENGINE, "depth-30"), found))


def level_set(game, positions, cp):
    return set_of(game, [[Line(Centipawns(cp), (OTHER_MOVE,))]] * positions)


def analysed(game, preset, engine, openings):
    """Return the plies that were searched, and the analysis."""
    assignments, analysis = carry_out(game, preset, engine, openings)
    return {ply for each in assignments for ply in each.plies}, analysis


def errors(game, analysis, model):
    record = score(game, analysis, 0, model)
    return {move.ply: move.label for move in record.moves if move.label in ERRORS}


@pytest.mark.parametrize("preset", [UNIFORM, PRESETS["standard"]], ids=lambda preset: preset.name)
@pytest.mark.parametrize("best", [(), range(16)], ids=["no best move", "all best"])
@pytest.mark.parametrize("stored", [5, 6])
@pytest.mark.parametrize("offset", [-250, 250])
def test_the_step_from_a_stored_score_to_a_searched_one_invents_no_error(
    preset, best, stored, offset
):
    openings = level_set(GAME, stored, offset)

    plies, analysis = analysed(GAME, preset, script(GAME, lambda *_: 0, best), openings)

    assert plies == set(range(stored - 1, 17))
    assert [(each.score, each.depth) for each in analysis.positions[:stored]] == [
        (Centipawns(offset), STORED_DEPTH)
    ] * stored
    assert {each.score for each in analysis.positions[stored + 1 :]} == {Centipawns(0)}
    assert analysis.engine.openings == openings.digest
    assert [errors(GAME, analysis, model) for model in ModelName] == [{}] * len(ModelName)


@pytest.mark.parametrize("offset", [-100, 100])
def test_a_real_blunder_at_the_step_is_not_hidden(offset):
    engine = script(GAME, lambda ply, _: -400 if ply > 4 else 0)

    _, analysis = analysed(GAME, UNIFORM, engine, level_set(GAME, 5, offset))

    assert errors(GAME, analysis, ModelName.LICHESS) == {5: "blunder"}


def test_a_stored_line_judges_the_move_that_leaves_the_set():
    lines = [Line(Centipawns(30), (OTHER_MOVE,)), Line(Centipawns(25), (GAME.moves[0].uci,))]
    takes_it_for_a_blunder = script(GAME, lambda ply, _: -400 if ply else 0)

    _, analysis = analysed(GAME, UNIFORM, takes_it_for_a_blunder, set_of(GAME, [lines]))

    assert [each.score.cp for each in analysis.positions[:2]] == [30, 25]
    assert analysis.positions[0].alternatives == (lines[1],)


@settings(max_examples=60)
@given(
    strategies.lists(strategies.integers(-300, 300), min_size=17, max_size=17),
    strategies.sets(strategies.integers(0, 15)),
    strategies.integers(1, 16),
    strategies.integers(-300, 300),
)
def test_every_move_loses_what_it_would_without_the_offset_or_is_blameless(
    cps, best, stored, offset
):
    lines = [[Line(Centipawns(cp + offset), (OTHER_MOVE,))] for cp in cps[:stored]]
    engine = script(GAME, lambda ply, _: cps[ply], best)

    _, analysis = analysed(GAME, UNIFORM, engine, set_of(GAME, lines))

    joined = [each.score.cp for each in analysis.positions]
    for ply in range(16):
        plain, lost = ((-1) ** ply * (each[ply] - each[ply + 1]) for each in (cps, joined))
        assert lost == plain or (lost < plain and (plain <= 0 or ply in best))


def test_a_game_that_stays_in_the_set_needs_no_search():
    game = immortal(6)

    plies, analysis = analysed(game, PRESETS["standard"], None, level_set(game, 7, 20))

    assert (plies, analysis.engine.nodes, len(analysis.positions)) == (set(), 0, 7)


def test_a_game_leaves_the_set_at_a_repetition_or_a_mate_score():
    shuffle, fools = game_of("Nf3 Nf6 Ng1 Ng8 Nf3"), game_of("f3 e5 g4 Qh4#")
    lines = [[Line(Centipawns(0), (OTHER_MOVE,))]] * 3 + [[Line(Mate(1, chess.BLACK), ("d8h4",))]]

    def searched(game, openings):
        return analysed(game, UNIFORM, script(game, lambda *_: 0), openings)[0]

    assert searched(shuffle, level_set(shuffle, 6, 0)) == {3, 4, 5}
    assert searched(fools, set_of(fools, lines)) == {2, 3}


@pytest.mark.parametrize(
    "game",
    [game_of("e4 e5", chess960=True), game_of("Kg7 h4", "7K/8/k1P5/7p/8/8/8/8 w - - 0 1")],
    ids=["chess960", "another start"],
)
def test_a_game_outside_the_set_is_searched_as_without_it(game):
    engine, openings = script(game, lambda ply, _: ply), level_set(game_of("e4 e5"), 3, 99)

    with_set, without = (analysed(game, UNIFORM, engine, each)[1] for each in (openings, None))

    assert with_set.positions == without.positions


def test_the_digest_changes_with_any_score():
    assert (
        level_set(GAME, 3, 1).digest == level_set(GAME, 3, 1).digest != level_set(GAME, 3, 2).digest
    )
