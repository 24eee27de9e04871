"""The unit of work: a short run of searches that starts from an empty hash.

A unit holds only what the engine is told. So its result is the same wherever it runs, and units
of different games that tell the engine the same have the same key.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter

from plymill.model.evaluation import Line
from plymill.model.game import Notice

# One thread and a fixed hash size make a search repeatable to the node.
ENGINE_OPTIONS = ("setoption name Threads value 1", "setoption name Hash value 16")
# Goes up when the same engine output would be read as another result, to outdate cached ones.
RESULT_VERSION = 2

# What one more ply of depth multiplies a search's nodes by.
NODES_GROWTH_PER_DEPTH = 1.5
# How often a unit may kill or hang an engine before its game fails.
MAX_TRIES = 3


@dataclass(frozen=True, slots=True)
class EngineId:
    """What makes two engines search alike, whatever CPU they were built for."""

    name: str
    network: str | None

    def __str__(self) -> str:
        return f"{self.name} ({self.network})" if self.network else self.name


@dataclass(frozen=True, slots=True)
class Effort:
    """When a search stops: at *depth* or at *nodes*, whichever comes first. Never by a clock."""

    nodes: int
    depth: int | None = None
    lines: int = 1


@dataclass(frozen=True, slots=True)
class Search:
    #: The position after the last capture or pawn move.
    fen: str
    #: The moves since, so that the engine sees repetitions.
    moves: tuple[str, ...]
    effort: Effort
    #: The moves to choose among; empty for all.
    among: tuple[str, ...] = ()

    def commands(self) -> str:
        history = f" moves {' '.join(self.moves)}" if self.moves else ""
        depth = f" depth {self.effort.depth}" if self.effort.depth else ""
        # `searchmoves` swallows whatever follows it.
        among = f" searchmoves {' '.join(self.among)}" if self.among else ""
        return (
            f"setoption name MultiPV value {self.effort.lines}\n"
            f"position fen {self.fen}{history}\n"
            f"go{depth} nodes {self.effort.nodes}{among}"
        )


@dataclass(frozen=True, slots=True)
class Unit:
    chess960: bool
    #: In the order searched: last ply first, so that each search profits from the one before.
    searches: tuple[Search, ...]

    def preamble(self) -> str:
        return f"setoption name UCI_Chess960 value {str(self.chess960).lower()}\nucinewgame"

    def key(self, engine: EngineId) -> str:
        told = [*ENGINE_OPTIONS, self.preamble(), *(search.commands() for search in self.searches)]
        text = "\n".join([str(RESULT_VERSION), str(engine), *told])
        return hashlib.sha256(text.encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class Found:
    """The result of one search."""

    #: Best first, and never empty.
    lines: tuple[Line, ...]
    depth: int
    nodes: int


#: The result of a unit: one item for each of its searches.
Findings = tuple[Found, ...]

UNIT_JSON = TypeAdapter(Unit)
FINDINGS_JSON = TypeAdapter(Findings)


def failure_notice(plies: Sequence[int], cause: str) -> Notice:
    """Return the error of a game whose unit at *plies* has used up its tries."""
    return Notice(
        "engine_failed",
        f"The engine failed {MAX_TRIES} times on the positions after plies {min(plies)} to "
        f"{max(plies)}. The last time, {cause}.",
    )
