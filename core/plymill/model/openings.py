"""A named set as its owner sees it, and the request that builds one on a server."""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from plymill.model import choices
from plymill.model.errors import InputError
from plymill.model.position import DEFAULT_DEPTH
from plymill.model.text import quote

#: It is a file's name too.
NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"
MAX_POSITIONS = 20_000
MAX_LINES = 4
#: Packed or not. The most positions take 12 MB with the lines that a search gives.
MAX_SET_BYTES = 16 << 20

# The bounds of an evaluation that comes from a file. Stockfish stays within each.
MAX_LINE_PLIES = 20
MAX_STORED_DEPTH = 255
MAX_STORED_NODES = 1 << 53
MAX_STORED_SCORE = 32_000


def checked_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise InputError(
            f"{quote(name)} cannot name a set of openings. Use up to 64 letters, digits, dots, "
            "dashes and underscores, starting with a letter or digit."
        )
    return name


class BuildRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    positions: list[Annotated[str, Field(max_length=100)]] = Field(
        min_length=1,
        max_length=MAX_POSITIONS,
        description="FENs of standard chess. Their move counters are ignored.",
        examples=[["rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"]],
    )
    depth: int = Field(DEFAULT_DEPTH, ge=1, le=choices.MAX_DEPTH)
    lines: int = Field(MAX_LINES, ge=1, le=MAX_LINES)


class Contents(BaseModel):
    digest: str = Field(description="What a record gives as `engine.openings`.")
    positions: int
    engine: str
    preset: str


class Build(BaseModel):
    positions: int
    searched: int
    stalled: str | None = Field(description="Why it makes no progress.")


class SetSummary(BaseModel):
    name: str
    status: Literal["ready", "building", "failed"]
    error: str | None = Field(None, description="Why the last build failed.")
    contents: Contents | None = Field(
        None, description="What games get now. Until a build succeeds, the one before it."
    )
    build: Build | None = None


class SetList(BaseModel):
    sets: list[SetSummary]
