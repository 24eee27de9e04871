"""The position report: the same from `plymill position` and from `/v1/positions`."""

from typing import Literal

from pydantic import Field

from plymill.evaluation import Provenance
from plymill.games.game import Notice
from plymill.part import Part
from plymill.record import Eval

Result = Literal["1-0", "0-1", "1/2-1/2"]
Ending = Literal[
    "checkmate", "stalemate", "insufficient_material", "seventyfive_moves", "fivefold_repetition"
]
Claim = Literal["threefold_repetition", "fifty_moves"]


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
    id: str | None = Field(None, exclude_if=lambda value: value is None)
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
