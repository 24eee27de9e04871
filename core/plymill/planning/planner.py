"""The planner: from a game, a preset and the results so far, what to search next.

It is pure. The local runner and the aggregator both call it, and so give the same reports.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from plymill.model.evaluation import Analysis, Evaluation, Provenance
from plymill.model.game import Game
from plymill.planning.knowledge import Knowledge
from plymill.planning.opening_set import OpeningSet, hand_over, stored_evaluation
from plymill.planning.passes import Run
from plymill.planning.presets import Preset
from plymill.planning.timeline import Timeline, timeline_of
from plymill.planning.unit import EngineId, Findings, Found, Unit


@dataclass(frozen=True, slots=True)
class Assignment:
    """A unit, and its place in one game's plan."""

    pass_number: int
    #: The position of each of the unit's searches.
    plies: tuple[int, ...]
    unit: Unit


@dataclass(frozen=True, slots=True)
class Searched:
    """An assignment's result."""

    pass_number: int
    plies: tuple[int, ...]
    findings: Findings


def plan(
    game: Game, preset: Preset, searched: Sequence[Searched], openings: OpeningSet | None = None
) -> list[Assignment]:
    """Return the next pass's units, or none if the game is done.

    *searched* holds the results of all passes so far, in any order.
    """
    timeline = timeline_of(game)
    opening = openings.opening_of(timeline) if openings else []
    if len(opening) == len(timeline.positions):
        return []
    first = _first_searched(opening)
    known = _known(timeline, preset, searched, first)
    next_pass = max((result.pass_number + 1 for result in searched), default=0)
    for number, search_pass in enumerate(preset.passes[next_pass:], next_pass):
        runs = (_still_in_play(timeline, run, first) for run in search_pass.runs(known))
        if assignments := [_assignment(timeline, number, run) for run in runs if run]:
            return assignments
    return []


def conclude(
    game: Game,
    preset: Preset,
    engine: EngineId,
    searched: Sequence[Searched],
    openings: OpeningSet | None = None,
) -> Analysis:
    """Return the evaluations of a game for which `plan` has nothing more."""
    nodes = sum(found.nodes for result in searched for found in result.findings)
    digest = openings.digest if openings else None
    timeline = timeline_of(game)
    opening = openings.opening_of(timeline) if openings else []
    return Analysis(
        positions=tuple(_evaluations(timeline, preset, searched, opening)),
        engine=Provenance(engine.name, engine.network, preset.name, preset.version, digest, nodes),
    )


def _evaluations(
    timeline: Timeline, preset: Preset, searched: Sequence[Searched], opening: Sequence[Found]
) -> Iterable[Evaluation]:
    if len(opening) == len(timeline.positions):
        return map(stored_evaluation, opening)
    known = _known(timeline, preset, searched, _first_searched(opening))
    scores = known.reconciled_scores() if preset.reconciles else known.scores()
    evaluations = known.evaluations(scores)
    return hand_over(timeline, opening, list(evaluations)) if opening else evaluations


def _first_searched(opening: Sequence[Found]) -> int:
    # The last stored position is searched as well, to learn by how much the two disagree.
    return max(0, len(opening) - 1)


def _known(
    timeline: Timeline, preset: Preset, searched: Sequence[Searched], first: int
) -> Knowledge:
    known = Knowledge(timeline)
    # Where two units of a pass overlap, the later in the game counts: it had the warmer hash.
    for result in sorted(searched, key=lambda result: (result.pass_number, result.plies)):
        preset.passes[result.pass_number].learn(known, result.plies, result.findings)
    if first and searched:
        known.pass_over(first)
    return known


def _still_in_play(timeline: Timeline, run: Run, first: int) -> Run:
    return [each for each in run if each.ply >= first and not timeline.positions[each.ply].outcome]


def _assignment(timeline: Timeline, number: int, run: Run) -> Assignment:
    backward = run[::-1]
    searches = (timeline.search(each.ply, each.effort, each.among) for each in backward)
    plies = tuple(request.ply for request in backward)
    return Assignment(number, plies, Unit(timeline.chess960, tuple(searches)))
