import chess
import pytest

from plymill.model.evaluation import Centipawns, Line, Mate
from plymill.model.game import Game
from plymill.planning.unit import Found
from plymill.puzzles.candidates import candidates_of, puzzles_from
from plymill.puzzles.solving import CONFIRM_DEPTH, SCREEN_DEPTH, InquiryPlan, Solution, solving
from tests.puzzles.made import punishing
from tests.render.reports import scored

# Nc7+ forks the king and the rook.
FORK = "r3k3/7p/8/3N4/8/8/7P/4K3 w - - 0 1"
CHECK, TAKES = "d5c7 e8d7", "c7a8 d7c6"


def solved(fen, *answers):
    """Answer each search with its best line, that line's score, and the second line's."""
    plan, depths = InquiryPlan(solving(Game(start_fen=fen))), []
    for moves, *scores in answers:
        [asked] = plan.next_pass()
        depths.append(asked.unit.searches[0].effort.depth)
        lines = (Line(Centipawns(cp), tuple(moves.split())) for cp in scores)
        plan.take(asked, (Found(tuple(lines), depths[-1], 1),))
    assert plan.next_pass() == []
    return plan.outcome, depths


def test_a_solution_ends_on_the_solvers_last_only_move():
    answers = [(CHECK, 500, -400)] * 2 + [(TAKES, 520, -400)] * 2 + [("h2h4 h7h5", 500, 490)]

    solution, depths = solved(FORK, *answers)

    assert solution == Solution(("d5c7", "e8d7", "c7a8"), "win", Centipawns(500))
    assert depths == [SCREEN_DEPTH, CONFIRM_DEPTH] * 2 + [SCREEN_DEPTH]


@pytest.mark.parametrize(
    "deeper",
    [(CHECK, 500, 200), ("d5f6 e8f7", 500, -400), (CHECK, -150, -1000)],
    ids=["a second move wins", "another move is best", "the best move loses too"],
)
def test_the_deeper_search_has_the_last_word(deeper):
    assert solved(FORK, (CHECK, 500, -400), deeper)[0] == Solution()


def test_a_defence_is_one_move_long():
    solution, _ = solved(FORK, *[(CHECK, 0, -700)] * 2)

    assert (solution.moves, solution.goal) == (("d5c7",), "hold")


def test_a_forced_move_is_no_puzzle():
    assert solved("k7/8/8/8/8/8/6q1/6KR w - - 0 1", *[("g1g2 a8b7", 600)] * 2)[0] == Solution()


def test_a_mate_in_one_needs_no_search_though_there_are_two():
    solution, _ = solved("6k1/5ppp/8/8/8/8/8/RR4K1 w - - 0 1")

    assert solution == Solution(("a1a8",), "mate", Mate(1, chess.WHITE))


# 4. g3 allows a fork, which 4... Qe7 misses.
[REPORT] = scored(
    "1. e4 {[%eval 0.2]} e5 {[%eval 0.2]} 2. Nf3 {[%eval 0.2]} Bc5 {[%eval 0.9]} "
    "3. Nxe5 {[%eval 0.9]} Qh4 {[%eval 1.9]} 4. g3 {[%eval -5]} Qe7 {[%eval 1.9]} *"
)


@pytest.mark.parametrize(
    ("sides", "expected"),
    [
        ([chess.WHITE], [("missed", 7), ("punish", 7)]),
        ([chess.BLACK], [("missed", 8)]),
        (chess.COLORS, [("missed", 7), ("missed", 8)]),
    ],
    ids=["white", "black", "each position once"],
)
def test_candidates_stand_before_and_after_a_sides_own_errors(sides, expected):
    found = candidates_of(REPORT.record, sides)

    assert [(each.kind, each.error.ply) for each in found] == expected


def test_a_puzzle_stands_once_and_never_asks_for_the_move_that_was_played():
    [missed] = candidates_of(REPORT.record, [chess.BLACK])
    fork, played = (Solution((uci,), "win", Centipawns(-500)) for uci in ("h4e4", "h4e7"))

    [puzzle] = puzzles_from(
        [(missed, played), (missed, fork), (missed, fork), (missed, Solution())]
    )

    assert (puzzle.san, puzzle.player, puzzle.setup.move) == (("Qxe4+",), "black", "g2g3")


def test_taking_back_is_no_puzzle():
    assert punishing("3qk3/8/8/8/8/8/3P4/4K2R b - - 0 1", "Qxd2+", "Kxd2") is None
