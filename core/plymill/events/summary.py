"""An event on a server, as its owner sees it."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from plymill.events.report import Change
from plymill.model.record import Part

#: `updating` lasts from the search's end until the report holds its figures.
EventStatus = Literal["searching", "updating", "done"]


class Event(Part):
    id: str
    name: str
    status: EventStatus
    created_at: datetime
    changed_at: datetime
    players: int
    games: int
    rounds: int
    errors: int = Field(description="The faults that leave the standings in doubt.")
    batches: tuple[str, ...] = Field(description="Those that hold its games.")
    pending_games: int
    positions: int
    pending_positions: int
    stalled: str | None = Field(description="Why its search makes no progress.")


class Edit(Part):
    """What a change to an event has brought about."""

    queued_games: int = Field(description="Those that are new or changed. No other is searched.")
    changes: tuple[Change, ...]
