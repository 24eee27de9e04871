"""What a plan's searches so far have shown of one game."""

from collections.abc import Iterator, Sequence

from plymill.model.boards import move_of
from plymill.model.evaluation import Centipawns, Evaluation, Line, Score
from plymill.planning.timeline import Timeline
from plymill.planning.unit import Effort, Findings, Found, Unit
from plymill.scoring.sacrifice import sacrificed

# How far a score moves toward the next, after the engine's own move. On 5,000 plies with deep
# references, the error of a move's loss was least from 0.7 to 0.8.
HINDSIGHT = 0.7


class Knowledge:
    """In every list, item p is about the position after p plies, or the move made there."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        #: The latest search of each position. A finished one has none.
        self.found: dict[int, Found] = {}
        #: What this search was asked for.
        self.efforts: dict[int, Effort] = {}
        #: The first pass's search of each position.
        self.swept: dict[int, Found] = {}
        #: The scores before and after a move, when one unit last searched both.
        self.witnessed: dict[int, tuple[Score, Score]] = {}
        #: A cheap search's best two lines, which only say where a second line is worth its cost.
        self.screened: dict[int, tuple[Line, ...]] = {}
        self.alternatives: dict[int, tuple[Line, ...]] = {}
        self.candidates: dict[int, tuple[tuple[str, int], ...]] = {}
        #: The plies at which the move played is the engine's choice.
        self.best: set[int] = set()
        self._reconciled: list[Score] | None = None
        self._sacrifices: dict[int, bool] = {}

    def learn(self, plies: Sequence[int], unit: Unit, findings: Findings) -> None:
        """Take one unit's results as the evaluations of their positions."""
        later, self._reconciled = None, None
        for ply, search, found in zip(plies, unit.searches, findings, strict=True):
            if ply + 1 == later:
                self.witnessed[ply] = found.lines[0].score, self.found[ply + 1].lines[0].score
            self.found[ply], self.efforts[ply], later = found, search.effort, ply
            if found.lines[0].moves[:1] == self.timeline.moves[ply : ply + 1]:
                self.best.add(ply)
            else:
                self.best.discard(ply)

    def pass_over(self, first: int) -> None:
        """Fill in the plies before *first* as level with it, so that they raise no doubt."""
        level = Found((Line(self.found[first].lines[0].score, ()),), depth=0, nodes=0)
        self.found |= dict.fromkeys(range(first), level)

    def is_sacrifice(self, ply: int) -> bool:
        """Say whether the move gives up a piece. Several passes ask, and it is slow to tell."""
        if ply not in self._sacrifices:
            boards, move = self.timeline.boards, move_of(self.timeline.moves[ply])
            earlier = boards[ply - 1] if ply else None
            self._sacrifices[ply] = sacrificed(boards[ply], move, earlier, most=1) > 0
        return self._sacrifices[ply]

    def scores(self) -> list[Score]:
        """Return each score as the engine gave it."""
        return [
            position.outcome or self.found[ply].lines[0].score
            for ply, position in enumerate(self.timeline.positions)
        ]

    def reconciled_scores(self) -> Sequence[Score]:
        """Return the scores, made to agree across the engine's own moves.

        Such a move changes nothing, so the searches on both sides of it estimate one number, and
        the one that saw further corrects the other. Mates are left as found.
        """
        self._reconciled = self._reconciled or self._reconcile()
        return self._reconciled

    def _reconcile(self) -> list[Score]:
        scores = self.scores()
        cps = {ply: each.cp for ply, each in enumerate(scores) if isinstance(each, Centipawns)}
        depths = {ply: found.depth for ply, found in self.found.items()}
        links = [ply for ply in sorted(self.best) if ply in cps and ply + 1 in cps]
        for ply in reversed(links):
            # A finished position has no depth, and its score is certain.
            if depths.get(ply + 1, depths[ply]) + 1 >= depths[ply]:
                cps[ply] += round(HINDSIGHT * (cps[ply + 1] - cps[ply]))
                scores[ply] = Centipawns(cps[ply])
        for ply in links:
            if depths.get(ply + 1, depths[ply]) + 1 < depths[ply]:
                scores[ply + 1], depths[ply + 1] = scores[ply], depths[ply] - 1
        return scores

    def evaluations(self, scores: Sequence[Score]) -> Iterator[Evaluation]:
        for ply, score in enumerate(scores):
            if found := self.found.get(ply):
                alternatives = self.alternatives.get(ply, found.lines[1:])
                candidates = self.candidates.get(ply, ())
                yield Evaluation(score, found.lines[0].moves, found.depth, alternatives, candidates)
            else:
                yield Evaluation(score)
