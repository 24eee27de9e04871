"""What a screening is told of an event."""

from dataclasses import dataclass
from typing import Literal

import chess

from plymill.model.record import Record

Mark = Literal["unrated", "likely_underrated", "chess960"]


@dataclass(frozen=True, slots=True)
class Seat:
    """One player's side of a game that was played and analysed."""

    record: Record
    color: chess.Color
    round: str | None = None
    #: By default, the name in the record's tags.
    opponent: str | None = None


@dataclass(frozen=True, slots=True)
class Entrant:
    key: str
    name: str
    #: As listed at the time. Screening itself converts it if the games predate March 2024.
    rating: int | None
    games: tuple[Seat, ...]
    #: Screening adds `unrated` and `chess960` by itself.
    marks: tuple[Mark, ...] = ()


@dataclass(frozen=True, slots=True)
class GamesLeftOut:
    """How many of the event's games are in nobody's seats, and why."""

    forfeit: int = 0
    duplicate: int = 0
    failed_analysis: int = 0
