"""The planner: from a game, a preset and the results so far, what to search next.

It is pure. The local runner and the aggregator both call it, and so give the same reports.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from plymill.model.choices import ModelName
from plymill.model.evaluation import Analysis, Evaluation, Provenance
from plymill.model.game import Game
from plymill.model.record import Record
from plymill.planning.knowledge import Knowledge
from plymill.planning.opening_set import OpeningSet, hand_over, stored_evaluation
from plymill.planning.passes import Pass, Run
from plymill.planning.presets import Preset
from plymill.planning.timeline import Timeline, timeline_of
from plymill.planning.unit import EngineId, Findings, Found, Unit
from plymill.scoring.score import Scored, scored


@dataclass(frozen=True, slots=True)
class Assignment:
    """A unit, and its place in one game's plan."""

    pass_number: int
    #: The position of each of the unit's searches.
    plies: tuple[int, ...]
    unit: Unit


class Plan:
    """One game in flight. Search what `next_pass` gives and `take` it, until it gives nothing."""

    def __init__(self, game: Game, preset: Preset, openings: OpeningSet | None = None) -> None:
        self.game = game
        self.preset = preset
        self.most_passes = len(preset.passes)
        #: How many of this pass's assignments have not been taken.
        self.awaited = 0
        self._known = Knowledge(timeline_of(game))
        self._digest = openings.digest if openings else None
        self._opening = openings.opening_of(self._known.timeline) if openings else []
        self._is_stored = len(self._opening) == len(game.moves) + 1
        # The last stored position is searched as well, to learn by how much the two disagree.
        self._first = max(0, len(self._opening) - 1)
        self._passes = enumerate(() if self._is_stored else preset.passes)
        self._taken: dict[tuple[int, ...], tuple[Unit, Findings]] = {}
        self._nodes = 0

    def next_pass(self) -> list[Assignment]:
        """Return the next pass's units, or none if the game is done. Nothing may be awaited."""
        assert not self.awaited
        timeline = self._known.timeline
        for number, search_pass in self._passes:
            runs = search_pass.runs(self._known)
            in_play = (_still_in_play(timeline, run, self._first) for run in runs)
            if assignments := [_assignment(timeline, number, run) for run in in_play if run]:
                self.awaited = len(assignments)
                return assignments
        return []

    def take(self, assignment: Assignment, findings: Findings) -> None:
        """Take the result of one of this pass's assignments. Each comes once, in any order."""
        self._taken[assignment.plies] = assignment.unit, findings
        self._nodes += sum(found.nodes for found in findings)
        self.awaited -= 1
        if not self.awaited:
            self._learn(self.preset.passes[assignment.pass_number])

    def found(self, ply: int) -> Found:
        """Return the latest search of the position after *ply* plies."""
        return self._known.found[ply]

    def conclude(self, engine: EngineId) -> Analysis:
        """Return the evaluations of a game that has no next pass."""
        preset = self.preset
        origin = Provenance(
            engine.name, engine.network, preset.name, preset.version, self._digest, self._nodes
        )
        return Analysis(tuple(self._evaluations()), engine=origin)

    def record(self, engine: EngineId, index: int, model: ModelName) -> Record:
        """Conclude and score a game that has no next pass."""
        return self.scored(engine, index, model).record

    def scored(self, engine: EngineId, index: int, model: ModelName) -> Scored:
        return scored(self.game, self.conclude(engine), index, model, self._known.timeline.boards)

    def _learn(self, search_pass: Pass) -> None:
        # Where two units of a pass overlap, the later in the game counts: it had the warmer hash.
        for plies in sorted(self._taken):
            search_pass.learn(self._known, plies, *self._taken.pop(plies))
        if self._first:
            self._known.pass_over(self._first)

    def _evaluations(self) -> Iterable[Evaluation]:
        known, opening = self._known, self._opening
        if self._is_stored:
            return map(stored_evaluation, opening)
        scores = known.reconciled_scores() if self.preset.reconciles else known.scores()
        evaluations = known.evaluations(scores)
        return hand_over(known.timeline, opening, list(evaluations)) if opening else evaluations


def _still_in_play(timeline: Timeline, run: Run, first: int) -> Run:
    return [each for each in run if each.ply >= first and not timeline.positions[each.ply].outcome]


def _assignment(timeline: Timeline, number: int, run: Run) -> Assignment:
    backward = run[::-1]
    searches = (timeline.search(each.ply, each.effort, each.among) for each in backward)
    plies = tuple(request.ply for request in backward)
    return Assignment(number, plies, Unit(timeline.chess960, tuple(searches)))
