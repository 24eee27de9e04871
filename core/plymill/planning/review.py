"""The passes that search positions again: where a verdict is in doubt, and between units."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median_grouped

from plymill.planning.doubt import doubts, sound_sacrifices, suspect_boundaries
from plymill.planning.knowledge import Knowledge
from plymill.planning.passes import Request, Run, in_blocks
from plymill.planning.unit import NODES_GROWTH_PER_DEPTH, Effort, Findings, Unit
from plymill.scoring.chances import capped_centipawns

# A search's squared error falls with the root of its nodes. The sum of such errors is least if
# nodes follow this power of the doubt.
DOUBT_POWER = 2 / 3
MOST_DOUBT = 8.0
SACRIFICE_DOUBT = 1.5
STEPS_PER_DOUBLING = 2
# A search starts afresh, so it must be this many times as long as the last to be worth making.
LEAST_STEP = 2.4
# A review stops at a depth, and so goes on for longer where it finds something. For the same
# error it takes a quarter fewer nodes than one that stops at a count. This caps it.
REVIEW_CAP_FACTOR = 4
# The first pass reaches this much deeper for its nodes, as it has the next position in its hash.
WARM_DEPTH = 1.0
# In a more lopsided position, depth comes cheaply.
OPEN_CENTIPAWNS = 500


@dataclass(frozen=True, slots=True)
class Review:
    """Searches both ends of each move again, for about as many nodes as its doubt is worth."""

    #: What a move of the usual doubt is worth at each end, and what the first pass spent there.
    usual_nodes: int
    first_nodes: int
    block_plies: int
    #: Whether to confirm sacrifices too, which a cheap search often misjudges.
    sacrifices: bool = False
    doubts: Callable[[Knowledge], dict[int, float]] = doubts
    #: All later passes together take about this many times the usual nodes, for each position.
    cost: float = 1.2

    def runs(self, known: Knowledge) -> Iterator[Run]:
        doubt = self.doubts(known)
        for ply in sound_sacrifices(known, [*doubt]) if self.sacrifices else ():
            doubt[ply] = max(doubt[ply], SACRIFICE_DOUBT)
        wanted = {
            ply: nodes
            for ply, nodes in zip(doubt, map(self._nodes_worth, doubt.values()), strict=True)
            if any(nodes >= LEAST_STEP * _usual_nodes(each) for each in _efforts(known, ply))
        }
        for moves in in_blocks(wanted, self.block_plies):
            # Later moves are left out, so that a game that has grown keeps its earlier units.
            reached = _depth_reached(known, (moves[0] // self.block_plies + 1) * self.block_plies)
            yield _run(known, {ply: self._effort(wanted[ply], reached) for ply in moves})

    def learn(self, known: Knowledge, plies: Sequence[int], unit: Unit, findings: Findings) -> None:
        known.learn(plies, unit, findings)

    def _nodes_worth(self, doubt: float) -> int:
        # A few fixed steps keep a float's last bits out of the plan.
        steps = round(STEPS_PER_DOUBLING * DOUBT_POWER * math.log2(min(doubt, MOST_DOUBT)))
        return int(round(self.usual_nodes * 2 ** (steps / STEPS_PER_DOUBLING), -2))

    def _effort(self, nodes: int, reached: float) -> Effort:
        """A depth is another effort in each version, so the first pass shows what it costs."""
        deeper = math.log(nodes / self.first_nodes, NODES_GROWTH_PER_DEPTH)
        return Effort(REVIEW_CAP_FACTOR * nodes, round(reached - WARM_DEPTH + deeper))


@dataclass(frozen=True, slots=True)
class Recheck:
    """Searches again across suspect unit boundaries, as hard as either side was searched."""

    block_plies: int

    def runs(self, known: Knowledge) -> Iterator[Run]:
        for moves in in_blocks(suspect_boundaries(known), self.block_plies):
            run = _run(known, {ply: _hardest(_efforts(known, ply)) for ply in moves})
            # The later side may owe its score to the position after it, so that one leads in.
            leads = {ply + 2 for ply in moves} & known.efforts.keys() - {each.ply for each in run}
            yield sorted([*run, *(Request(ply, known.efforts[ply]) for ply in leads)])

    def learn(self, known: Knowledge, plies: Sequence[int], unit: Unit, findings: Findings) -> None:
        known.learn(plies, unit, findings)


def _run(known: Knowledge, moves: dict[int, Effort]) -> Run:
    """Return the searches of both ends of *moves*, none less hard than the one that it replaces."""
    ends: dict[int, Effort] = {}
    for ply, effort in moves.items():
        for end in (ply, ply + 1):
            ends[end] = _hardest([effort, ends.get(end) or known.efforts.get(end, effort)])
    return [Request(*each) for each in ends.items()]


def _efforts(known: Knowledge, ply: int) -> list[Effort]:
    return [known.efforts[end] for end in (ply, ply + 1) if end in known.efforts]


def _hardest(efforts: Iterable[Effort]) -> Effort:
    return max(efforts, key=_usual_nodes)


def _usual_nodes(effort: Effort) -> int:
    return effort.nodes // REVIEW_CAP_FACTOR if effort.depth else effort.nodes


def _depth_reached(known: Knowledge, last_ply: int) -> float:
    swept = [found for ply, found in known.swept.items() if ply <= last_ply]
    undecided = [
        found for found in swept if abs(capped_centipawns(found.lines[0].score)) < OPEN_CENTIPAWNS
    ]
    return median_grouped([found.depth for found in undecided or swept])
