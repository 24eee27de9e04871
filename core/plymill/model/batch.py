"""A batch as its owner sees it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, Field

from plymill.model.choices import RatingScale
from plymill.model.game import Annotations, Game, Note, Notice
from plymill.model.record import Record, Report

MAX_NAME_CHARACTERS = 200

BatchStatus = Literal["reading", "running", "paused", "done", "cancelled", "failed"]


class Queue(StrEnum):
    """In order of priority."""

    LIVE = "live"
    BULK = "bulk"


class Priority(StrEnum):
    """The order among one owner's batches, the first first."""

    HIGH = "high"
    NORMAL = "normal"
    LOW = "low"

    @property
    def rank(self) -> int:
        return list(Priority).index(self)


class Kind(StrEnum):
    """What a batch is for. Its owner sees only those of games as batches."""

    GAMES = "games"
    POSITION = "position"
    #: The positions of a set of openings that is being built.
    OPENINGS = "openings"
    #: The positions of one stored game that may be puzzles.
    PUZZLES = "puzzles"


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


class Unread(BaseModel):
    """The part of an upload that was not read, and so has no records."""

    games: int | None = Field(description="It holds at least so many. Null where that is unknown.")
    is_kept: bool = Field(description="Whether the upload is stored, so that a retry can read on.")

    def describe(self) -> str:
        if not self.is_kept:
            return "The upload may have held more games than these, and is no longer stored."
        if self.games is None:
            return "The upload was not read to its end."
        games = "1 more game was" if self.games == 1 else f"{self.games:,} more games were"
        return f"At least {games} left unread in the upload."


class Batch(BaseModel):
    id: str
    name: str | None
    status: BatchStatus
    error: str | None = Field(description="Why the upload could not be read to its end.")
    priority: Priority = Priority.NORMAL
    preset: str
    model: str
    rating_scale: RatingScale | None = Field(None, description="Null unless one was asked for.")
    engine: str | None = Field(None, description="Null until the cluster has had a worker.")
    openings: str | None = Field(None, description="The digest of the stored openings it uses.")
    created_at: datetime
    finished_at: datetime | None
    games: GameCounts
    unread: Unread | None = Field(None, description="What a cancelled or failed batch left unread.")
    positions: PositionCounts
    eta_seconds: float | None = Field(None, description="Null while it cannot be told.")
    stalled: str | None = Field(None, description="Why an unfinished batch makes no progress.")


class BatchPage(BaseModel):
    batches: list[Batch]
    next_cursor: int | None


def unread_reports(batch: Batch) -> list[Report]:
    """Return the report that closes the results of a batch whose upload was not read whole."""
    # Without the upload there may be no such part, and cancelled games show a gap already.
    if batch.unread is None or (batch.games.cancelled and not batch.unread.is_kept):
        return []
    notice = Notice("unread", batch.unread.describe())
    record = Record.unscored(Game(), batch.games.total, "cancelled", notice)
    return [Report(record, Annotations((Note(0, comments=(notice.message,)),)))]


def game_id(batch_id: str, index: int) -> str:
    return f"{batch_id}-{index}"


def batch_id_of(game_id: str) -> str:
    return game_id.partition("-")[0]


@dataclass(frozen=True, slots=True)
class Progress:
    games_done: int
    #: A game's positions count bit by bit, as its passes are searched.
    positions_done: float
    #: Each is None until the input has been read to its end.
    games: int | None
    positions: int | None
    #: Those of `positions_done` that took no time, and so say nothing of the pace.
    positions_cached: float = 0.0

    @property
    def positions_searched(self) -> float:
        return self.positions_done - self.positions_cached
