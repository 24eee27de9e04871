"""The passes of a plan. Each sees what is known so far, and asks for runs of searches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, Protocol

from plymill.planning.doubt import doubtful_moves, sound_sacrifices, suspect_boundaries
from plymill.planning.knowledge import Knowledge
from plymill.planning.unit import Effort, Findings


class Request(NamedTuple):
    ply: int
    effort: Effort
    among: tuple[str, ...] = ()


#: The searches of one unit, in the order of the game. They need not be neighbours.
Run = list[Request]


class Pass(Protocol):
    def runs(self, known: Knowledge) -> Iterator[Run]: ...

    def learn(self, known: Knowledge, plies: Sequence[int], findings: Findings) -> None:
        """Add the results of one of this pass's units to what is *known*."""


def in_blocks(plies: Iterable[int], block_plies: int) -> Iterator[list[int]]:
    """Group *plies* by fixed blocks of the game, so that new moves change only the last units.

    >>> list(in_blocks([17, 3, 15], 16))
    [[3, 15], [17]]
    """
    for _, block in groupby(sorted(plies), lambda ply: ply // block_plies):
        yield list(block)


@dataclass(frozen=True, slots=True)
class Sweep:
    """Searches every position alike."""

    effort: Effort
    unit_plies: int
    #: Where the opening's shorter units end. Games share these far more often than a long one.
    opening_cuts: tuple[int, ...] = ()

    def runs(self, known: Knowledge) -> Iterator[Run]:
        # Cuts count from the start, so a game that has grown keeps all but its last unit.
        opening = self.opening_cuts[-1] if self.opening_cuts else 0
        end = len(known.timeline.positions)
        cuts = [0, *self.opening_cuts, *range(opening + self.unit_plies, end, self.unit_plies)]
        for first, stop in zip(cuts, [*cuts[1:], end], strict=True):
            yield [Request(ply, self.effort) for ply in range(first, min(stop, end))]

    def learn(self, known: Knowledge, plies: Sequence[int], findings: Findings) -> None:
        known.learn(plies, findings, self.effort)


@dataclass(frozen=True, slots=True)
class Review:
    """Searches again across suspect unit boundaries, and deeper wherever a verdict is in doubt."""

    effort: Effort
    block_plies: int
    boundaries_only: bool = False
    #: Whether to confirm sacrifices too, which a cheap search often misjudges.
    sacrifices: bool = False

    def runs(self, known: Knowledge) -> Iterator[Run]:
        end, depth = len(known.timeline.positions), self.effort.depth or 0
        doubtful = [] if self.boundaries_only else list(doubtful_moves(known))
        if self.sacrifices:
            doubtful += sound_sacrifices(known, range(end - 1))
        wanted = {
            ply: [each for each in (ply, ply + 1) if known.asked_depth.get(each, depth) < depth]
            for ply in doubtful
        }
        for ply in suspect_boundaries(known):
            # The later side may owe its score to the position after it, so that one leads in.
            wanted[ply] = list(range(ply, min(ply + 3, end)))
        for moves in in_blocks(wanted, self.block_plies):
            plies = sorted({ply for move in moves for ply in wanted[move]})
            yield [Request(ply, self.effort) for ply in plies]

    def learn(self, known: Knowledge, plies: Sequence[int], findings: Findings) -> None:
        known.learn(plies, findings, self.effort)
