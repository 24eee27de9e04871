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
from plymill.planning.candidates import Candidates, apparent_losses
from plymill.planning.passes import Pass, Sweep
from plymill.planning.review import Recheck, Review
from plymill.planning.second_lines import RunnerUp, Screen
from plymill.planning.sequels import Sequel
from plymill.planning.unit import NODES_GROWTH_PER_DEPTH, Effort

QUICK_NODES = 20_000
# What `screening` spends at each end of a move that seems to lose.
CONFIRMING_NODES = 80_000

# What Stockfish 15.1 spends on a position of a real game, on average. Later versions spend less.
NODES_AT_DEPTH_14 = 94_000
# A depth limit carries a node cap of this many times the average, so that no search runs away.
NODE_CAP_FACTOR = 40

# Starting a search and reading its answer takes about as long as so many nodes.
SEARCH_OVERHEAD_NODES = 1_500

# A unit is as long as keeps it near this many nodes, a few seconds' work. Longer ones search
# better, and shorter ones spread a game over more slots.
UNIT_NODES = 2_400_000
SHORTEST_UNIT, LONGEST_UNIT, LONGEST_UNIT_TO_A_DEPTH = 4, 48, 24
# Second lines are few, so a long block still makes a short unit.
SECOND_LINE_BLOCK_PLIES = 48
# On the Grand Swiss 2021 these save four fifths of what repeats. Each cut costs a cold start.
OPENING_CUTS = (2, 4, 7, 10, 14)

_UNIFORM_NAME = re.compile(r"(depth|nodes)-([0-9]{1,10})(?:-lines-([0-9]))?")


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


def _unit_plies(effort: Effort) -> int:
    longest = LONGEST_UNIT_TO_A_DEPTH if effort.depth else LONGEST_UNIT
    return max(SHORTEST_UNIT, min(longest, UNIT_NODES // _expected_nodes(effort)))


def position_cost(preset: Preset) -> float:
    """Return about how many nodes a position of a real game takes, with all its passes."""
    sweep, *later = preset.passes
    assert isinstance(sweep, Sweep)
    reviews = [each.cost * each.usual_nodes for each in later if isinstance(each, Review)]
    return SEARCH_OVERHEAD_NODES + _expected_nodes(sweep.effort) + max([0, *reviews])


def _sweep(effort: Effort) -> Sweep:
    return Sweep(effort, _unit_plies(effort), OPENING_CUTS)


def even(name: PresetName, nodes: int) -> Preset:
    """Return a preset that gives every position the same number of nodes."""
    recheck = Recheck(_unit_plies(Effort(nodes)))
    # Twice, because searching across one unit boundary makes two more.
    return Preset(name.value, 2, (_sweep(Effort(nodes)), recheck, recheck))


def adaptive(name: PresetName, *, first: int, review: int, screen: int, runner_up: int) -> Preset:
    """Return a preset whose passes search for these numbers of nodes."""
    block_plies = _unit_plies(Effort(review))
    passes: tuple[Pass, ...] = (
        _sweep(Effort(first)),
        Review(review, first, block_plies, sacrifices=True),
        # Again, because a deeper score at one end of a move can put the next move in doubt.
        Review(review, first, block_plies),
        Recheck(block_plies),
        Recheck(block_plies),
        Screen(Effort(screen, lines=2), SECOND_LINE_BLOCK_PLIES),
        RunnerUp(Effort(runner_up), SECOND_LINE_BLOCK_PLIES),
        Sequel(Effort(runner_up), SECOND_LINE_BLOCK_PLIES),
    )
    return Preset(name.value, 4, passes, reconciles=True)


def screening() -> Preset:
    """Return a preset that goes on from `quick`, and so finds that one's units in the cache."""
    block_plies = _unit_plies(Effort(CONFIRMING_NODES))
    confirm = Review(CONFIRMING_NODES, QUICK_NODES, block_plies, doubts=apparent_losses, cost=0.3)
    candidates = Candidates(Effort(4_000, lines=5), block_plies=128)
    passes = (*even(PresetName.QUICK, QUICK_NODES).passes, confirm, confirm, candidates)
    return Preset(PresetName.SCREENING.value, 1, passes, reconciles=True)


PRESETS = {
    preset.name: preset
    for preset in (
        even(PresetName.QUICK, QUICK_NODES),
        adaptive(PresetName.STANDARD, first=14_000, review=58_000, screen=4_000, runner_up=20_000),
        adaptive(PresetName.DEEP, first=120_000, review=450_000, screen=30_000, runner_up=200_000),
        even(PresetName.LICHESS, 1_000_000),
        screening(),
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
    version = 1 if effort.depth else 2
    return Preset(f"{name}-lines-{lines}" if lines > 1 else name, version, (_sweep(effort),))


def limits_named(name: str) -> dict[str, int]:
    """Return the limits of a search that replaces a preset, or none for a preset's own name.

    >>> limits_named("depth-12-lines-3"), limits_named("quick")
    ({'depth': 12, 'lines': 3}, {})
    """
    uniform = _UNIFORM_NAME.fullmatch(name)
    return {uniform[1]: int(uniform[2]), "lines": int(uniform[3] or 1)} if uniform else {}


def preset_named(name: str) -> Preset:
    limits = limits_named(name)
    return choose_preset(None, **limits) if limits else PRESETS[name]


def _within(what: str, value: int, low: int, high: int) -> int:
    if not low <= value <= high:
        raise InputError(f"The {what} must be from {low:,} to {high:,}, not {value:,}.")
    return value
