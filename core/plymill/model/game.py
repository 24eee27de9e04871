"""A game as read: legal moves from a valid position, or the reason why not."""

from dataclasses import dataclass, field, replace
from typing import Any

import chess

from plymill.model.choices import RatingScale
from plymill.model.evaluation import Analysis


@dataclass(frozen=True, slots=True)
class Notice:
    """An error or a warning. The message names the cause and the text at fault."""

    code: str
    message: str
    line: int | None = None
    #: The file that `line` is in, where the input has several.
    file: str | None = None


@dataclass(frozen=True, slots=True)
class Ply:
    san: str
    #: Castling is e1g1 in standard chess, and king takes rook in Chess960.
    uci: str
    #: Seconds left to the mover after the move.
    clock: float | None = None


@dataclass(frozen=True, slots=True)
class Note:
    """What the user wrote after one ply. Ply 0 stands for the start of the game."""

    ply: int
    nags: tuple[int, ...] = ()
    comments: tuple[str, ...] = ()
    #: Lines in place of the move, each as standard PGN without its outer parentheses.
    variations: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Annotations:
    """The user's own comments, glyphs and variations, kept for the PGN that plymill writes."""

    notes: tuple[Note, ...] = ()
    #: What a program added to the game. It is written again only where no new verdicts replace it.
    verdicts: tuple[Note, ...] = ()


@dataclass(frozen=True, slots=True)
class Game:
    tags: dict[str, str] = field(default_factory=dict)
    #: None for the usual start.
    start_fen: str | None = None
    chess960: bool = False
    moves: tuple[Ply, ...] = ()
    warnings: tuple[Notice, ...] = ()
    #: Why the game is rejected. A rejected game has no moves.
    error: Notice | None = None
    #: The evaluations that came with it.
    analysis: Analysis | None = None
    annotations: Annotations | None = None
    #: Whatever its sender wants back with the record.
    metadata: dict[str, Any] | None = None
    #: For its estimated ratings, where one was asked for.
    rating_scale: RatingScale | None = None

    def on_scale(self, scale: str | None) -> "Game":
        return replace(self, rating_scale=RatingScale(scale)) if scale else self

    def start(self) -> chess.Board:
        return chess.Board(self.start_fen or chess.STARTING_FEN, chess960=self.chess960)


def mover_of(ply: int, first_mover: chess.Color) -> chess.Color:
    """Return the side that plays *ply*, which counts from 1."""
    return first_mover if ply % 2 else not first_mover


def position_count(game: Game) -> int:
    return len(game.moves) + 1 if game.moves else 0
