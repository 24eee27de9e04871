"""A puzzle, the same from `plymill puzzles` and from the routes."""

from typing import Literal

import chess
from pydantic import Field

from plymill.model.game import Notice
from plymill.model.record import Eval, Motif, Part

PuzzleKind = Literal["missed", "punish"]
Goal = Literal["mate", "win", "hold"]


class Setup(Part):
    """The move that led to a puzzle's position."""

    fen: str = Field(description="The position before it.")
    move: str


class Puzzle(Part):
    """Every move is in UCI."""

    id: str = Field(description="The same wherever the position and the solution are the same.")
    kind: PuzzleKind = Field(
        description="`missed`: find the move that the player missed. "
        "`punish`: take the other side, and punish the player's move."
    )
    fen: str = Field(description="The solver is to move.")
    chess960: bool
    solution: tuple[str, ...] = Field(
        description="The solver's moves, each the only good one, with the replies between them. "
        "Any other mate in one is right too."
    )
    san: tuple[str, ...] = Field(description="The solution in SAN.")
    goal: Goal = Field(description="`hold`: every other move loses.")
    eval: Eval = Field(description="Of `fen`, from White's side.")
    motifs: tuple[Motif, ...] = Field(description="Lichess's theme keys.")
    setup: Setup | None = Field(description="Null where the game began at `fen`.")
    player: Literal["white", "black"] = Field(description="The side that made the error.")
    played: str = Field(description="The error.")
    ply: int = Field(description="The error's ply in its game.")
    game: str | None = Field(description="The game's id on a server.")
    index: int = Field(description="The game's place in its input, from 0.")
    tags: dict[str, str] = Field(description="The game's tags.")

    @property
    def solver_moves(self) -> int:
        return (len(self.solution) + 1) // 2

    def board(self) -> chess.Board:
        return chess.Board(self.fen, chess960=self.chess960)


class PuzzleList(Part):
    status: Literal["done", "pending"] = Field(
        description="While it is `pending`, the same request will give more puzzles later."
    )
    puzzles: tuple[Puzzle, ...]
    stalled: str | None = Field(None, description="Why a pending search makes no progress.")
    warnings: tuple[Notice, ...] = Field((), description="Why some puzzles may be missing.")
    next_cursor: int | None = Field(None, description="Where the next games begin, if any.")
