"""What a command says beside its results: words on standard error, and its exit status."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from plymill.model.text import printable

if TYPE_CHECKING:
    from plymill.model.game import Game, Notice
    from plymill.model.record import Record

ALL_WELL, SOME_FAILED, NOTHING_DONE = 0, 1, 2
# Past this many, a list of bad games on standard error is only noise.
NAMED_FAULTS = 20


def say(text: str) -> None:
    print("\n".join(map(printable, text.split("\n"))), file=sys.stderr, flush=True)


@dataclass(slots=True)
class Outcome:
    """Counts the games that went wrong, and names them if the results will not."""

    names_faults: bool
    games: int = 0
    faults: int = 0
    warned: int = 0

    def counting_games(self, games: "Iterable[Game]") -> "Iterator[Game]":
        from plymill.model.record import status_as_read

        for index, game in enumerate(games):
            self._add(index, game.tags, status_as_read(game), game.error)
            yield game

    def add(self, record: "Record") -> None:
        self._add(record.index, record.tags, record.status, record.error)
        self.warned += bool(record.warnings)

    def _add(self, index: int, tags: dict[str, str], status: str, error: "Notice | None") -> None:
        from plymill.model.notices import game_title, notice_text

        self.games += 1
        if status in ("rejected", "failed", "cancelled"):
            self.faults += 1
            if self.names_faults and self.faults <= NAMED_FAULTS:
                say(f"{game_title(index, tags)} {notice_text(status, error) if error else status}")

    def finish(self) -> int:
        """Return the exit status."""
        if self.names_faults and self.faults > NAMED_FAULTS:
            say(f"The same goes for {self.faults - NAMED_FAULTS:,} more games.")
        if self.names_faults and self.warned:
            say(f"The output has warnings for {self.warned:,} of the games.")
        if not self.faults:
            return ALL_WELL
        return SOME_FAILED if self.faults < self.games else NOTHING_DONE
