"""A batch as its sender sees it."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, Field

MAX_NAME_CHARACTERS = 200

BatchStatus = Literal["reading", "running", "done", "cancelled", "failed"]


class Queue(StrEnum):
    """In order of priority."""

    LIVE = "live"
    BULK = "bulk"


class Kind(StrEnum):
    """What a batch is for. Its sender sees only those of games as batches."""

    GAMES = "games"
    POSITION = "position"
    #: The positions of a set of openings that is being built.
    OPENINGS = "openings"


class GameCounts(BaseModel):
    total: int
    done: int
    no_moves: int
    rejected: int
    failed: int
    cancelled: int
    pending: int


class PositionCounts(BaseModel):
    total: int
    pending: int = Field(description="Those of the games that are pending.")


class Batch(BaseModel):
    id: str
    name: str | None
    status: BatchStatus
    error: str | None = Field(description="Why the upload could not be read to its end.")
    preset: str
    model: str
    openings: str | None = Field(None, description="The digest of the stored openings it uses.")
    created_at: datetime
    finished_at: datetime | None
    games: GameCounts
    positions: PositionCounts
    eta_seconds: float | None = Field(None, description="Null while it cannot be told.")
    stalled: str | None = Field(None, description="Why an unfinished batch makes no progress.")


class BatchPage(BaseModel):
    batches: list[Batch]
    next_cursor: int | None


def game_id(batch_id: str, index: int) -> str:
    return f"{batch_id}-{index}"
