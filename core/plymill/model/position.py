"""A position: the request and the report, the same for `plymill position` and `/v1/positions`."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from plymill.model import choices
from plymill.model.evaluation import Provenance
from plymill.model.game import Notice
from plymill.model.record import Eval, Part, is_none

Result = Literal["1-0", "0-1", "1/2-1/2"]
Ending = Literal[
    "checkmate", "stalemate", "insufficient_material", "seventyfive_moves", "fivefold_repetition"
]
Claim = Literal["threefold_repetition", "fifty_moves"]


DEFAULT_DEPTH = 20
DEFAULT_LINES = 3
MAX_FEN_CHARACTERS = 20_000


class PositionLine(Part):
    eval: Eval = Field(description="From White's side.")
    text: str = Field(description="The evaluation as players write it: `+0.31`, `-M2`.")
    win: float = Field(description="White's winning chance, in %.")
    san: tuple[str, ...]
    uci: tuple[str, ...]


class Verdict(Part):
    """What perfect play gives, with the fifty-move rule and the position's own count."""

    result: Result
    dtz: int | None = Field(
        description="Plies to the next capture, pawn move or mate, give or take one. Null in a "
        "plain draw, or without the `.rtbz` table."
    )
    fifty_move_draw: bool = Field(False, description="Only the fifty-move rule saves the draw.")
    certain: bool = Field(True, description="False where that rule may yet turn it into a draw.")


class TablebaseMove(Verdict):
    """The verdict on the position after the move."""

    san: str
    uci: str


class Tablebase(Verdict):
    moves: tuple[TablebaseMove, ...] = Field(description="Best first, for the side to move.")


class GameOver(Part):
    result: Result
    reason: Ending


class PositionReport(Part):
    id: str | None = Field(None, exclude_if=is_none)
    status: Literal["done", "pending", "failed"]
    error: Notice | None = None
    stalled: str | None = Field(None, description="Why a pending search makes no progress.")
    warnings: tuple[Notice, ...] = ()
    fen: str
    chess960: bool = False
    turn: Literal["white", "black"]
    game_over: GameOver | None = Field(None, description="If so, nothing is searched.")
    draw_claim: Claim | None = Field(None, description="Why a draw can be claimed as it stands.")
    engine: Provenance | None = None
    depth: int | None = Field(None, description="How deep the search went.")
    lines: tuple[PositionLine, ...] = Field((), description="Best first, for the side to move.")
    tablebase: Tablebase | None = None


class PositionRequest(BaseModel):
    """Give a `fen`, `moves` or both; or, to go deeper in a stored game, its `game_id` and a `ply`.

    The engine is told the moves that led to the position, so it sees repetitions.
    """

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        json_schema_extra={"examples": [{"fen": "7K/8/k1P5/7p/8/8/8/8 w - - 0 1", "depth": 12}]},
    )

    fen: str | None = Field(None, max_length=MAX_FEN_CHARACTERS)
    moves: tuple[str, ...] = Field((), description="In SAN or UCI, from `fen` or the usual start.")
    chess960: bool = Field(False, description="Needed only where the FEN does not show it.")
    game_id: str | None = Field(None, max_length=100, description="A game of yours on the server.")
    ply: int | None = Field(
        None, ge=0, description="The position after so many plies. By default, after the last."
    )
    depth: int | None = Field(
        None, ge=1, le=choices.MAX_DEPTH, description=f"{DEFAULT_DEPTH}, unless `nodes` is given."
    )
    nodes: int | None = Field(None, ge=choices.MIN_NODES, le=choices.MAX_NODES)
    lines: int = Field(DEFAULT_LINES, ge=1, le=choices.MAX_LINES)
