"""The passes of a plan. Each sees what is known so far, and asks for runs of searches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, Protocol

from plymill.planning.knowledge import Knowledge
from plymill.planning.unit import Effort, Findings, Unit


class Request(NamedTuple):
    ply: int
    effort: Effort
    among: tuple[str, ...] = ()


#: The searches of one unit, in the order of the game. They need not be neighbours.
Run = list[Request]


class Pass(Protocol):
    def runs(self, known: Knowledge) -> Iterator[Run]: ...

    def learn(self, known: Knowledge, plies: Sequence[int], unit: Unit, findings: Findings) -> None:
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

    def learn(self, known: Knowledge, plies: Sequence[int], unit: Unit, findings: Findings) -> None:
        known.learn(plies, unit, findings)
        known.swept |= dict(zip(plies, findings, strict=True))
