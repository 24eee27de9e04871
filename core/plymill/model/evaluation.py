"""What an engine says of positions. Every score is from White's side, and every move is UCI."""

from dataclasses import dataclass

import chess


@dataclass(frozen=True, slots=True)
class Centipawns:
    cp: int


@dataclass(frozen=True, slots=True)
class Mate:
    """A forced mate. With no *moves* left it stands on the board, so a sign would not do."""

    moves: int
    winner: chess.Color


Score = Centipawns | Mate


@dataclass(frozen=True, slots=True)
class Line:
    score: Score
    moves: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Evaluation:
    """All that is known of one position. Evaluations read from a file may lack any part."""

    score: Score | None = None
    #: The best play from here. Its first move is the engine's choice.
    line: tuple[str, ...] = ()
    depth: int | None = None
    #: The next best lines, where they were searched.
    alternatives: tuple[Line, ...] = ()
    #: The moves that look best at a glance, in order, each with its centipawns.
    candidates: tuple[tuple[str, int], ...] = ()

    @property
    def best(self) -> str | None:
        return self.line[0] if self.line else None


@dataclass(frozen=True, slots=True)
class Provenance:
    """What searched a game, and how: enough to repeat it."""

    name: str
    network: str | None
    preset: str
    plan: int
    openings: str | None
    #: What the plan costs, whether or not a cache paid it.
    nodes: int


@dataclass(frozen=True, slots=True)
class Analysis:
    """A game's evaluations: all that scoring needs besides the moves."""

    #: Item p is the position after p plies. Plies past the last item are not scored at all,
    #: which differs from an item without a score.
    positions: tuple[Evaluation, ...]
    #: False where the source never names a best move, so that the drop alone must judge.
    names_best_moves: bool = True
    engine: Provenance | None = None
