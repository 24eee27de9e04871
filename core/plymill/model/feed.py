"""What a service is told when a game or a batch ends, and the endpoints that it is told at."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, Field

from plymill.model.batch import Batch
from plymill.model.members import ListedGame


class Topic(StrEnum):
    ALL = "all"
    GAMES = "games"
    BATCHES = "batches"


class Notification(BaseModel):
    id: str = Field(description="The same as the `webhook-id` that it is delivered under.")
    type: str = Field(
        description="`game.done`, `game.failed`, `game.rejected`, `game.no_moves`, `batch.done`, "
        "`batch.cancelled` or `batch.failed`."
    )
    timestamp: datetime
    data: ListedGame | Batch = Field(description="The game as it is now, or the batch as it ended.")


class FeedPage(BaseModel):
    notifications: list[Notification]
    cursor: int = Field(description="The next `after`.")


class Endpoint(BaseModel):
    id: str
    url: str
    topic: Topic
    created_at: datetime


class EndpointWithSecret(Endpoint):
    secret: str = Field(description="What its webhooks are signed with.")


class EndpointList(BaseModel):
    endpoints: list[Endpoint]


class LoggedDelivery(BaseModel):
    id: str = Field(description="The notification's.")
    type: str
    status: Literal["pending", "delivered", "failed"]
    attempts: int
    fault: str | None = Field(description="Why the last attempt failed.")
    tried_at: datetime | None
    due_at: datetime | None = Field(description="When it is tried next.")


class DeliveryPage(BaseModel):
    deliveries: list[LoggedDelivery]
    next_cursor: int | None
