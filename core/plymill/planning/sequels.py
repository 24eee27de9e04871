"""Longer lines, where the one before or after an error is too short to show its point."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from plymill.planning.doubt import LEAST_DOUBTFUL
from plymill.planning.knowledge import Knowledge
from plymill.planning.passes import Request, Run, in_blocks
from plymill.planning.unit import Effort, Findings, Unit
from plymill.scoring.chances import win_percent_lost
from plymill.scoring.explanation.context import is_cut_short


@dataclass(frozen=True, slots=True)
class Sequel:
    """Searches the line's first move alone. No score or choice changes, and so no verdict."""

    effort: Effort
    block_plies: int

    def runs(self, known: Knowledge) -> Iterator[Run]:
        scores = known.reconciled_scores()
        around_errors = {
            each
            for ply, position in enumerate(known.timeline.positions[:-1])
            if ply not in known.best
            and win_percent_lost(scores[ply], scores[ply + 1], position.turn) > LEAST_DOUBTFUL
            for each in (ply, ply + 1)
        }
        lines = {ply: known.found[ply].lines[0] for ply in around_errors if ply in known.found}
        short = [
            ply
            for ply, line in lines.items()
            if is_cut_short(known.timeline.boards[ply], line.score, line.moves)
        ]
        for block in in_blocks(short, self.block_plies):
            yield [Request(ply, self.effort, lines[ply].moves[:1]) for ply in block]

    def learn(self, known: Knowledge, plies: Sequence[int], unit: Unit, findings: Findings) -> None:
        for ply, found in zip(plies, findings, strict=True):
            (old, *others), new = known.found[ply].lines, found.lines[0].moves
            if new[:1] == old.moves[:1] and len(new) > len(old.moves):
                lines = (replace(old, moves=new), *others)
                known.found[ply] = replace(known.found[ply], lines=lines)
