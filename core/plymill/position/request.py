"""What to analyse, and how hard. It is the body of `POST /v1/positions`."""

from pydantic import BaseModel, ConfigDict, Field

from plymill import choices
from plymill.errors import InputError
from plymill.search.presets import Preset, choose_preset

DEFAULT_DEPTH = 20
DEFAULT_LINES = 3
MAX_FEN_CHARACTERS = 20_000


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

    def preset(self, max_default_depth: int = DEFAULT_DEPTH) -> Preset:
        if self.depth and self.nodes:
            raise InputError("Choose either a depth or a number of nodes.")
        depth = self.depth or (None if self.nodes else min(DEFAULT_DEPTH, max_default_depth))
        return choose_preset(depth=depth, nodes=self.nodes, lines=self.lines)
