"""Second lines, only where they could make a move Great or Brilliant.

Both labels need to know what the best other move was worth. The tests here are looser than any
model's, so that they hold back no label.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from plymill.model.evaluation import Mate
from plymill.planning.doubt import (
    EASY_WIN,
    LOSING,
    is_obvious,
    offers_material,
    sound_sacrifices,
)
from plymill.planning.knowledge import Knowledge
from plymill.planning.passes import Request, Run, in_blocks
from plymill.planning.timeline import Timeline
from plymill.planning.unit import Effort, Findings, Unit
from plymill.scoring.chances import chance_of

# A Great move beats the next by 10. The screen is shallow, so it lets through less than that.
LEAST_LEAD = 7.0


@dataclass(frozen=True, slots=True)
class Screen:
    """Takes a cheap look at two lines, wherever the player found the engine's move."""

    effort: Effort
    block_plies: int

    def runs(self, known: Knowledge) -> Iterator[Run]:
        timeline, scores = known.timeline, known.reconciled_scores()
        plies = [
            ply
            for ply in known.best
            if chance_of(timeline.positions[ply].turn, scores[ply]) > LOSING
            and not isinstance(timeline.positions[ply + 1].outcome, Mate)
            and (not is_obvious(timeline, ply) or offers_material(timeline, ply))
        ]
        for block in in_blocks(plies, self.block_plies):
            yield [Request(ply, self.effort) for ply in block]

    def learn(self, known: Knowledge, plies: Sequence[int], unit: Unit, findings: Findings) -> None:
        known.screened.update(zip(plies, (found.lines for found in findings), strict=True))


@dataclass(frozen=True, slots=True)
class RunnerUp:
    """Finds the best other move, where the screen leaves a label possible.

    For a sacrifice that is nearly best, that is known, and the second line is the sacrifice's own.
    """

    effort: Effort
    block_plies: int

    def runs(self, known: Knowledge) -> Iterator[Run]:
        timeline = known.timeline
        among = {
            ply: _other_moves(timeline, ply)
            for ply, lead in _leads(known)
            if lead >= LEAST_LEAD or offers_material(timeline, ply)
        }
        # The first review has searched every sound sacrifice again.
        not_best = [
            ply
            for ply in range(len(timeline.moves))
            if ply not in known.best and known.found.get(ply) != known.swept.get(ply)
        ]
        among |= {ply: (timeline.moves[ply],) for ply in sound_sacrifices(known, not_best)}
        for block in in_blocks(among, self.block_plies):
            yield [Request(ply, self.effort, among[ply]) for ply in block]

    def learn(self, known: Knowledge, plies: Sequence[int], unit: Unit, findings: Findings) -> None:
        known.alternatives.update(zip(plies, (found.lines for found in findings), strict=True))


def _other_moves(timeline: Timeline, ply: int) -> tuple[str, ...]:
    moves = {move.uci() for move in timeline.boards[ply].legal_moves}
    return tuple(sorted(moves - {timeline.moves[ply]}))


def _leads(known: Knowledge) -> Iterator[tuple[int, float]]:
    """Yield by how much each screened move beats the next, if there is one that does not win."""
    timeline, scores = known.timeline, known.reconciled_scores()
    for ply, lines in known.screened.items():
        other = next((line for line in lines if line.moves[0] != timeline.moves[ply]), None)
        if other and (chance := chance_of(timeline.positions[ply].turn, other.score)) < EASY_WIN:
            yield ply, chance_of(timeline.positions[ply].turn, scores[ply]) - chance
