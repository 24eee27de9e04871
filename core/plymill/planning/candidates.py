"""What screening needs of a search: sure losses, and the moves that look best at a glance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from plymill.planning.knowledge import Knowledge
from plymill.planning.passes import Request, Run, in_blocks
from plymill.planning.unit import Effort, Findings, Unit
from plymill.scoring.chances import capped_centipawns, lead_of

# Screening counts no earlier move, and none in a more lopsided position. Both are Regan's.
# To change either is to change the plan of `screening`.
OPENING_MOVES = 8
DECIDED_CENTIPAWNS = 300
# A smaller loss has little weight in a player's mean.
LEAST_LOSS_CENTIPAWNS = 10


def counted_plies(known: Knowledge) -> list[int]:
    """Return the plies whose moves screening may count."""
    return [
        ply
        for ply, score in enumerate(known.reconciled_scores()[:-1])
        if ply >= 2 * OPENING_MOVES and abs(capped_centipawns(score)) <= DECIDED_CENTIPAWNS
    ]


def apparent_losses(known: Knowledge) -> dict[int, float]:
    """Doubt each counted move that seems to lose, as a stronger engine's moves often do."""
    scores = known.scores()

    def loss(ply: int) -> int:
        mover = known.timeline.positions[ply].turn
        return lead_of(mover, scores[ply]) - lead_of(mover, scores[ply + 1])

    others = (ply for ply in counted_plies(known) if ply not in known.best)
    return {ply: 1.0 for ply in others if loss(ply) >= LEAST_LOSS_CENTIPAWNS}


@dataclass(frozen=True, slots=True)
class Candidates:
    """Searches several lines very briefly, in each position that screening may count."""

    effort: Effort
    block_plies: int

    def runs(self, known: Knowledge) -> Iterator[Run]:
        for block in in_blocks(counted_plies(known), self.block_plies):
            # This has them searched forward, so that the hash knows nothing of the move played.
            yield [Request(ply, self.effort) for ply in reversed(block)]

    def learn(self, known: Knowledge, plies: Sequence[int], unit: Unit, findings: Findings) -> None:
        for ply, found in zip(plies, findings, strict=True):
            known.candidates[ply] = tuple(
                (line.moves[0], capped_centipawns(line.score)) for line in found.lines
            )
