"""The presets: how much each searches, and where."""

import re
from dataclasses import dataclass

from plymill.model.choices import (
    DEFAULT_PRESET,
    MAX_DEPTH,
    MAX_LINES,
    MAX_NODES,
    MIN_NODES,
    PresetName,
)
from plymill.model.errors import InputError
from plymill.planning.passes import Pass, Review, Sweep
from plymill.planning.second_lines import RunnerUp, Screen
from plymill.planning.sequels import Sequel
from plymill.planning.unit import Effort

# What Stockfish 15.1 spends on a position of a real game, on average.
NODES_AT_DEPTH_14 = 94_000
NODES_GROWTH_PER_DEPTH = 1.5
# A depth limit carries a node cap of this many times the average, so that no search runs away.
NODE_CAP_FACTOR = 40

# Starting a search and reading its answer takes about as long as so many nodes.
SEARCH_OVERHEAD_NODES = 1_500

# A review has a tighter cap: on 4,500 plies, any more changed the verdicts too little to measure.
REVIEW_CAP_FACTOR = 1.5

# A unit is as long as keeps it near this many nodes, a few seconds' work. Longer ones search
# better, and shorter ones spread a game over more slots.
UNIT_NODES = 2_400_000
UNIT_PLIES = (4, 24)
# Later passes search about this share of a block's positions.
REVIEWED_SHARE = 0.4
# Second lines are few, so a long block still makes a short unit.
SECOND_LINE_BLOCK_PLIES = 48
# On the Grand Swiss 2021 these save four fifths of what repeats. Each cut costs a cold start.
OPENING_CUTS = (2, 4, 7, 10, 14)

_UNIFORM_NAME = re.compile(r"(depth|nodes)-([0-9]+)(?:-lines-([0-9]+))?")


@dataclass(frozen=True, slots=True)
class Preset:
    #: Enough for `preset_named` to make the preset again.
    name: str
    #: Goes up whenever the plan would search anything else.
    version: int
    #: One for each pass. The first searches every position.
    passes: tuple[Pass, ...]
    #: Whether neighbouring searches correct each other, or each score is as the engine gave it.
    reconciles: bool = False


def typical_nodes(depth: int) -> int:
    return round(NODES_AT_DEPTH_14 * NODES_GROWTH_PER_DEPTH ** (depth - 14))


def to_depth(depth: int, lines: int = 1) -> Effort:
    return Effort(NODE_CAP_FACTOR * lines * typical_nodes(depth), depth, lines)


def _expected_nodes(effort: Effort) -> int:
    return effort.lines * typical_nodes(effort.depth) if effort.depth else effort.nodes


def _unit_plies(effort: Effort, share_searched: float = 1.0) -> int:
    nodes = _expected_nodes(effort)
    shortest, longest = UNIT_PLIES
    return max(shortest, min(longest, int(UNIT_NODES / share_searched / max(1, nodes))))


def position_cost(preset: Preset) -> float:
    """Return about how many nodes a position of a real game takes, with all its passes."""
    sweep, *later = preset.passes
    assert isinstance(sweep, Sweep)
    reviews = [each for each in later if isinstance(each, Review) and not each.boundaries_only]
    review = REVIEWED_SHARE * _expected_nodes(reviews[0].effort) if reviews else 0
    return SEARCH_OVERHEAD_NODES + _expected_nodes(sweep.effort) + review


def _sweep(effort: Effort) -> Sweep:
    return Sweep(effort, _unit_plies(effort), OPENING_CUTS)


def _boundary_passes(effort: Effort) -> tuple[Pass, ...]:
    # Twice, because searching across one unit boundary makes two more.
    return (Review(effort, _unit_plies(effort, REVIEWED_SHARE), boundaries_only=True),) * 2


def even(name: PresetName, effort: Effort) -> Preset:
    return Preset(name.value, 1, (_sweep(effort), *_boundary_passes(effort)))


def adaptive(name: PresetName, *, first: int, review: int, screen: int, runner_up: int) -> Preset:
    """Return a preset whose passes search to these depths."""
    deeper = Effort(round(REVIEW_CAP_FACTOR * typical_nodes(review)), review)
    screening_effort, second = to_depth(screen, lines=2), to_depth(runner_up)
    passes: tuple[Pass, ...] = (
        _sweep(to_depth(first)),
        Review(deeper, _unit_plies(deeper, REVIEWED_SHARE), sacrifices=True),
        # Again, because a deeper score at one end of a move can put the next move in doubt.
        Review(deeper, _unit_plies(deeper, REVIEWED_SHARE)),
        *_boundary_passes(deeper),
        Screen(screening_effort, SECOND_LINE_BLOCK_PLIES),
        RunnerUp(second, SECOND_LINE_BLOCK_PLIES),
        Sequel(second, SECOND_LINE_BLOCK_PLIES),
    )
    return Preset(name.value, 3, passes, reconciles=True)


PRESETS = {
    preset.name: preset
    for preset in (
        even(PresetName.QUICK, to_depth(14)),
        adaptive(PresetName.STANDARD, first=12, review=17, screen=8, runner_up=14),
        adaptive(PresetName.DEEP, first=18, review=22, screen=12, runner_up=18),
        even(PresetName.LICHESS, Effort(nodes=1_000_000)),
    )
}


def choose_preset(
    preset: PresetName | None = None,
    *,
    depth: int | None = None,
    nodes: int | None = None,
    lines: int | None = None,
) -> Preset:
    """Return the named preset, or one that searches every position to *depth* or for *nodes*."""
    if sum(choice is not None for choice in (preset, depth, nodes)) > 1:
        raise InputError("Choose one of a preset, a depth and a number of nodes.")
    if depth is None and nodes is None:
        if lines is not None:
            raise InputError("A number of lines goes with a depth or a number of nodes.")
        return PRESETS[preset or DEFAULT_PRESET]
    lines = _within("lines", 1 if lines is None else lines, 1, MAX_LINES)
    if nodes is None:
        name, effort = f"depth-{depth}", to_depth(_within("depth", depth or 0, 1, MAX_DEPTH), lines)
    else:
        name, effort = (
            f"nodes-{nodes}",
            Effort(_within("nodes", nodes, MIN_NODES, MAX_NODES), None, lines),
        )
    return Preset(f"{name}-lines-{lines}" if lines > 1 else name, 1, (_sweep(effort),))


def preset_named(name: str) -> Preset:
    if uniform := _UNIFORM_NAME.fullmatch(name):
        limit, amount, lines = uniform[1], int(uniform[2]), int(uniform[3] or 1)
        if limit == "depth":
            return choose_preset(depth=amount, lines=lines)
        return choose_preset(nodes=amount, lines=lines)
    return PRESETS[name]


def _within(what: str, value: int, low: int, high: int) -> int:
    if not low <= value <= high:
        raise InputError(f"The {what} must be from {low:,} to {high:,}, not {value:,}.")
    return value
