"""What a command can ask for, in the same words of this machine and of a server.

`local.backend.LocalBackend` and `client.backend.ServerBackend` are the two implementations.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Literal, Protocol

if TYPE_CHECKING:
    from plymill.events.choices import Replace
    from plymill.events.history import Edit, History
    from plymill.events.overrides import Override
    from plymill.events.report import EventReport
    from plymill.events.rules import Rules
    from plymill.events.screening.baseline import Baseline
    from plymill.events.screening.report import Screening
    from plymill.model.batch import Progress
    from plymill.model.game import Game
    from plymill.model.openings import BuildRequest, SetSummary
    from plymill.model.position import PositionReport, PositionRequest
    from plymill.model.record import Record, Report
    from plymill.planning.order import Order
    from plymill.puzzles.solving import Solution
    from plymill.reading.read import Source


class Observer:
    """Follows a search, and may stop it by raising. This one ignores it, and waits for ever."""

    #: On the monotonic clock.
    deadline = inf

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    def on_progress(self, progress: Progress) -> None:
        pass

    def on_stall(self, cause: str | None) -> None:
        """Take why a server makes no progress, or None while it does."""

    def on_message(self, text: str) -> None:
        """Take a sentence for the user."""

    def on_done(self) -> None:
        """Note the end of a search of games that was followed from its start."""


@dataclass(frozen=True, slots=True)
class Run:
    #: In input order, each as soon as it is there.
    reports: Iterator[Report]
    #: A server's reports lack the user's comments, so it writes the PGN, once they have all come.
    #: It takes the language.
    download_pgn: Callable[[str], Iterator[str]] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class EventRequest:
    sources: Sequence[Source]
    rules: Rules
    #: None leaves the engine out or, for an event that a server has, its search as it is.
    order: Order | None
    #: None where no file is given, so that a server keeps those that it has.
    overrides: list[Override] | None
    baseline: Baseline | None
    #: The event on a server that the games are added to, and which of its games they replace.
    event_id: str | None
    replace: Replace
    #: Of an event on a server: only tell what would change; first take back an edit, by its
    #: number or the latest.
    is_preview: bool = False
    undo: int | Literal["last"] | None = None


class OpenEvent(Protocol):
    #: What the request did to the event or, in a preview, would do.
    edits: list[Edit]

    def add(self, sources: Sequence[Source]) -> Edit:
        """Take in further files, or later versions of the same."""

    def advance(self) -> bool:
        """Let the search go on a little, and say whether the report may have changed."""

    def history(self) -> History: ...

    def report(self) -> EventReport:
        """Return the report as it stands. It has the engine's figures after `wait`."""

    def overrides(self) -> Sequence[Override]: ...

    def wait(self) -> None: ...

    def screening(self) -> Screening: ...


class Backend(Protocol):
    def analyse(
        self, sources: Sequence[Source], name: str, order: Order, observer: Observer
    ) -> AbstractContextManager[Run]:
        """Search files of games as a batch of this *name*. Leaving the block stops the search."""

    def review(self, games: Sequence[Game], order: Order, observer: Observer) -> Iterator[Record]:
        """Yield the records of a few games that have been read, and that someone waits for."""

    def position(self, request: PositionRequest, observer: Observer) -> PositionReport:
        """Raise `InputError` for a bad position, and `EngineError` if the engine fails."""

    def solve(self, positions: Sequence[Game], observer: Observer) -> Iterator[Solution]:
        """Yield for each game without moves the solution that makes it a puzzle, if any does."""

    def open_event(self, request: EventRequest, observer: Observer) -> OpenEvent: ...

    def build_openings(self, name: str, request: BuildRequest, observer: Observer) -> SetSummary:
        """Search the positions, which are EPDs, and only then replace any set of this *name*."""

    def store_openings(self, name: str, packed: bytes) -> SetSummary:
        """Check a set that was made elsewhere, and only then replace any set of this *name*."""

    def export_openings(self, name: str) -> bytes: ...

    def list_openings(self) -> list[SetSummary]: ...

    def remove_openings(self, name: str) -> None: ...
