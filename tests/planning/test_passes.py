"""The rules of each pass, with a scripted engine."""

import chess
import pytest

from plymill.model.evaluation import Centipawns, Line, Mate
from plymill.planning.doubt import is_obvious, offers_material
from plymill.planning.presets import PRESETS, choose_preset
from plymill.planning.timeline import timeline_of
from plymill.planning.unit import Found
from tests.planning.scripted_plans import analyse, carry_out, first_pass, immortal, script
from tests.support import OPERA, game_of

QUICK, STANDARD, SCREENING = (PRESETS[name] for name in ("quick", "standard", "screening"))
# It stops short of the sacrifices.
GAME = immortal(42)
# White moves at an even ply. At the first of these a unit of the first pass ends.
BOUNDARY, INSIDE = 6, 20


def drop_after(ply, to):
    return lambda each, _: to if each > ply else 0


def later_units(preset, score, **how):
    return analyse(GAME, preset, script(GAME, score, **how))[0]


def reviews(score, preset=STANDARD, **how):
    """The first review's effort at each ply."""
    assignments, _ = carry_out(GAME, preset, script(GAME, score, **how))
    return {
        ply: search.effort
        for each in assignments
        for ply, search in zip(each.plies, each.unit.searches, strict=True)
        if each.pass_number == 1
    }


@pytest.mark.parametrize(
    ("centipawns", "is_doubtful"),
    [(0, False), (-5, False), (-50, True), (-110, True), (-400, True), (120, True)],
)
def test_a_move_is_searched_again_if_it_seems_to_lose_or_to_gain(centipawns, is_doubtful):
    units = later_units(STANDARD, drop_after(INSIDE, centipawns))

    assert units == ([(INSIDE + 1, INSIDE)] if is_doubtful else [])


def test_a_move_near_a_threshold_gets_more_nodes_than_one_that_loses_little():
    small, large = (reviews(drop_after(INSIDE, to))[INSIDE] for to in (-12, -110))

    assert small.nodes < large.nodes
    assert small.depth < large.depth


def test_an_engine_that_reaches_less_for_its_nodes_is_asked_for_less():
    old, new = (reviews(drop_after(INSIDE, -110), swept_depth=each)[INSIDE] for each in (10, 12))

    assert (old.nodes, old.depth) == (new.nodes, new.depth - 2)


def test_a_sound_sacrifice_is_searched_again_and_gets_a_line_of_its_own():
    game = game_of(OPERA)
    ply = OPERA.split().index("Nxb5")

    assignments, _ = carry_out(game, STANDARD, script(game, lambda *_: 0))

    searches = {
        (each.pass_number, search.among)
        for each in assignments
        for searched, search in zip(each.plies, each.unit.searches, strict=True)
        if searched == ply and each.pass_number
    }
    assert [among for _, among in sorted(searches)] == [(), ("c3b5",)]


@pytest.mark.parametrize(
    ("ply", "centipawns", "best", "is_confirmed"),
    [
        (INSIDE, -10, (), True),
        (INSIDE, -9, (), False),
        (INSIDE, 50, (), False),
        (INSIDE, -50, {INSIDE}, False),
        (12, -50, (), False),
    ],
)
def test_screening_confirms_each_counted_move_that_seems_to_lose(
    ply, centipawns, best, is_confirmed
):
    *later, _ = later_units(SCREENING, drop_after(ply, centipawns), best=best)

    assert later == ([(ply + 1, ply)] if is_confirmed else [])


def test_screening_begins_with_the_units_of_quick():
    quick, screening = (
        [each.unit for each in first_pass(GAME, each)] for each in (QUICK, SCREENING)
    )

    assert screening == quick


def test_screening_lists_candidates_forward_where_it_may_count_a_move():
    engine = script(GAME, drop_after(30, -400))

    later, positions = analyse(GAME, SCREENING, engine)

    assert later[-1] == tuple(range(16, 31))
    assert [ply for ply, each in enumerate(positions) if each.candidates] == list(range(16, 31))
    assert not any(each.alternatives for each in positions)


def test_a_decided_position_raises_no_doubt():
    assert later_units(STANDARD, lambda ply, _: 1500 if ply <= INSIDE else 900) == []


def test_the_deeper_score_counts_and_says_its_depth():
    def score(ply, assignment):
        return 0 if ply <= INSIDE else -20 if assignment.pass_number else -45

    _, positions = analyse(GAME, STANDARD, script(GAME, score))

    assert positions[INSIDE + 1].score == Centipawns(-20)
    assert [each.depth for each in positions[INSIDE - 1 : INSIDE + 3]] == [12, 15, 15, 12]


def test_a_deeper_score_that_puts_the_next_move_in_doubt_is_followed_up():
    def score(ply, assignment):
        return 0 if ply <= INSIDE else -120 if assignment.pass_number else -60

    assert later_units(STANDARD, score) == [(INSIDE + 1, INSIDE), (INSIDE + 2, INSIDE + 1)]


def test_the_engines_own_move_is_searched_again_if_it_seems_to_lose():
    units = later_units(STANDARD, drop_after(INSIDE, -400), best={INSIDE})

    assert {INSIDE, INSIDE + 1} <= set(units[0])


@pytest.mark.parametrize("preset", PRESETS.values(), ids=PRESETS)
@pytest.mark.parametrize(
    ("before", "after"),
    [(0, -600), (-1500, Mate(9, chess.BLACK)), (Mate(9, chess.WHITE), 1500)],
    ids=["a large loss", "a mate appears", "a mate vanishes"],
)
def test_a_jump_at_a_boundary_is_searched_across_once(preset, before, after):
    units = later_units(preset, lambda ply, _: after if ply > BOUNDARY else before)

    assert any(ply == BOUNDARY for each in first_pass(GAME, preset) for ply in each.plies[:1])
    assert [unit[-2:] for unit in units] == [(BOUNDARY + 1, BOUNDARY)]


def test_a_false_blunder_at_a_boundary_is_cleared():
    def score(ply, assignment):
        # Only a unit that has searched past the boundary sees that the game was lost before it.
        return -600 if ply >= BOUNDARY - 1 and max(assignment.plies) > BOUNDARY else 0

    _, positions = analyse(GAME, QUICK, script(GAME, score))

    assert positions[BOUNDARY].score == positions[BOUNDARY + 1].score == Centipawns(-600)


def test_a_boundary_left_by_a_later_pass_is_searched_across():
    def score(ply, assignment):
        return 600 if assignment.pass_number == 1 else -60 if ply > INSIDE else 0

    units = later_units(STANDARD, score)

    # Black's move before the review's unit now seems a blunder.
    assert units[0] == (INSIDE + 1, INSIDE)
    assert {INSIDE - 1, INSIDE} <= set(units[1])


def test_a_large_loss_that_one_unit_saw_is_not_searched_again():
    assert later_units(QUICK, drop_after(INSIDE, -600)) == []


def test_a_depth_in_place_of_a_preset_searches_every_position_alike():
    assert later_units(choose_preset(depth=9), drop_after(BOUNDARY, -600)) == []


def test_a_score_leans_on_the_next_after_the_engines_own_move_alone():
    engine = script(GAME, drop_after(INSIDE, -20), best={INSIDE})

    reconciled = analyse(GAME, STANDARD, engine)[1][INSIDE - 1 : INSIDE + 2]
    as_found = analyse(GAME, QUICK, engine)[1][INSIDE - 1 : INSIDE + 2]

    assert [each.score.cp for each in reconciled] == [0, -14, -20]
    assert [each.score.cp for each in as_found] == [0, 0, -20]


def test_a_deep_score_carries_on_along_the_engines_own_move():
    def score(ply, assignment):
        return 0 if ply <= INSIDE else -80 if assignment.pass_number else -60

    _, positions = analyse(GAME, STANDARD, script(GAME, score, best={INSIDE + 1}))

    assert [each.score.cp for each in positions[INSIDE : INSIDE + 4]] == [0, -80, -80, -60]


def second_lines(score, runner_up):
    game = game_of(OPERA)
    whites_moves = set(range(0, len(game.moves), 2))
    engine = script(game, lambda *_: score, whites_moves, runner_up)
    positions = analyse(game, STANDARD, engine)[1]
    return {game.moves[ply].san for ply, each in enumerate(positions) if each.alternatives}


def test_an_only_move_gets_a_second_line_unless_it_is_obvious():
    moves = second_lines(0, runner_up=-300)

    assert {"Qb3", "Nxb5", "Qb8+"} <= moves
    assert not {"Qxf3", "Rd8#"} & moves


def test_where_another_move_does_as_well_only_a_sacrifice_gets_a_second_line():
    moves = second_lines(0, runner_up=-10)

    assert {"Nxb5", "Qb8+"} <= moves
    assert not {"e4", "Bc4", "Qb3", "Bg5"} & moves


@pytest.mark.parametrize(("score", "runner_up"), [(-500, -900), (1500, 950)], ids=["lost", "won"])
def test_a_decided_position_gets_no_second_line(score, runner_up):
    assert second_lines(score, runner_up) == set()


def test_a_second_line_is_the_best_of_all_other_moves():
    game = game_of("e4")

    assignments, _ = carry_out(game, STANDARD, script(game, lambda *_: 0, {0}, -300))

    (search,) = assignments[-1].unit.searches
    assert {*search.among} == {move.uci() for move in chess.Board().legal_moves} - {"e2e4"}


# Model-labelled.
@pytest.mark.parametrize(
    ("fen", "sans", "offers", "obvious"),
    [
        ("4kb1r/p2n1ppp/4q3/4p1B1/4P3/1Q6/PPP2PPP/2KR4 w k - 0 16", "Qb8+", True, False),
        ("r3r1k1/pp3pbp/1qp3p1/2B5/2BP2b1/Q1n2N2/P4PPP/3R1K1R b - - 3 17", "Be6", True, False),
        ("2Q5/5Rpk/8/1p2p2p/1P2Pn1P/5Pq1/4r3/7K w - - 0 49", "Qg8+", True, False),
        (chess.STARTING_FEN, "e4 e5 Nf3 Nc6 Bb5 a6 Bxc6", False, False),
        (chess.STARTING_FEN, "e4 e5 Nf3 Nc6 d4 exd4 Nxd4", False, True),
        (chess.STARTING_FEN, "e4 e5 Nf3 Qh4 Nxh4", False, True),
        ("7K/8/k1P5/7p/8/8/8/8 w - - 0 1", "Kg7", False, False),
    ],
)
def test_sacrifices_and_obvious_moves_are_told_apart(fen, sans, offers, obvious):
    timeline = timeline_of(game_of(sans, fen))
    last = len(timeline.moves) - 1

    assert (offers_material(timeline, last), is_obvious(timeline, last)) == (offers, obvious)


def test_a_short_line_after_an_error_is_searched_on_and_changes_no_score():
    game = immortal(4)
    whole = tuple(move.uci for move in immortal(12).moves[2:])
    scripted = script(game, lambda ply, _: 600 if ply > 1 else 0, best={0, 2, 3})

    def search_unit(assignment):
        if assignment.unit.searches[0].among == whole[:1]:
            return (Found((Line(Centipawns(900), whole),), 14, 100),)
        return scripted(assignment)

    _, analysis = carry_out(game, STANDARD, search_unit)

    assert (analysis.positions[2].score, analysis.positions[2].line) == (Centipawns(600), whole)
