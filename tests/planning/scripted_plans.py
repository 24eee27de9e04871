"""Running a whole plan, with any function in the engine's place."""

from plymill.model.evaluation import Centipawns, Line
from plymill.planning.planner import Plan
from plymill.planning.unit import EngineId, Found
from tests.support import game_of

ENGINE = EngineId("Scripted", None)
# Kasparov against Topalov, Wijk aan Zee 1999.
IMMORTAL = (
    "e4 d6 d4 Nf6 Nc3 g6 Be3 Bg7 Qd2 c6 f3 b5 Nge2 Nbd7 Bh6 Bxh6 Qxh6 Bb7 a3 e5 O-O-O Qe7 Kb1 a6 "
    "Nc1 O-O-O Nb3 exd4 Rxd4 c5 Rd1 Nb6 g3 Kb8 Na5 Ba8 Bh3 d5 Qf4+ Ka7 Rhe1 d4 Nd5 Nbxd5 exd5 Qd6 "
    "Rxd4 cxd4 Re7+ Kb6 Qxd4+ Kxa5 b4+ Ka4 Qc3 Qxd5 Ra7 Bb7 Rxb7 Qc4 Qxf6 Kxa3 Qxa6+ Kxb4 c3+ Kxc3 "
    "Qa1+ Kd2 Qb2+ Kd1 Bf1 Rd2 Rd7 Rxd7 Bxc4 bxc4 Qxh8 Rd3 Qa8 c3 Qa4+ Ke1 f4 f5 Kc1 Rd2 Qa7"
)
# No game has this move.
OTHER_MOVE = "a1b8"


def immortal(plies=None):
    return game_of(" ".join(IMMORTAL.split()[:plies]))


def first_pass(game, preset):
    return Plan(game, preset).next_pass()


def carry_out(game, preset, search_unit, openings=None, order=list):
    """Return every assignment of the plan, and the analysis. A pass's results come in *order*."""
    assignments, plan = [], Plan(game, preset, openings)
    while planned := plan.next_pass():
        assignments += planned
        for each, findings in order([(each, search_unit(each)) for each in planned]):
            plan.take(each, findings)
    return assignments, plan.conclude(ENGINE)


def script(game, score, best=(), runner_up=None, swept_depth=12):
    """Return an engine that says `score(ply, assignment)`, and chooses the game's moves at *best*.

    Every other move is worth `runner_up`, by default the same. A node limit reaches *swept_depth*.
    """

    def find(ply, search, assignment):
        value = score(ply, assignment)
        move = game.moves[ply].uci if ply in best and ply < len(game.moves) else OTHER_MOVE
        first = Line(Centipawns(value) if isinstance(value, int) else value, (move,))
        second = Line(first.score if runner_up is None else Centipawns(runner_up), (OTHER_MOVE,))
        lines = (second,) if search.among else (first, second)[: search.effort.lines]
        return Found(lines, search.effort.depth or swept_depth, 100)

    return lambda assignment: tuple(
        find(ply, search, assignment)
        for ply, search in zip(assignment.plies, assignment.unit.searches, strict=True)
    )


def analyse(game, preset, search_unit):
    """Return the plies of each unit after the first pass, and the evaluations."""
    assignments, analysis = carry_out(game, preset, search_unit)
    later = [each.plies for each in assignments if each.pass_number]
    return later, analysis.positions
