"""The file that a site's games are written to, with a record for each gap among them."""

from typing import IO

from plymill.model.game import Game, Notice
from plymill.model.record import Record
from plymill.reading.sites.visit import Tell

GAMES_PER_NOTE = 500


class Download:
    def __init__(self, file: IO[bytes], tell: Tell) -> None:
        self.count = 0
        self._passed_over = 0
        self._file = file
        self._tell = tell

    @property
    def is_empty(self) -> bool:
        return not self._file.tell()

    def add(self, games: bytes) -> None:
        self._file.write(games + b"\n")
        self.count += 1
        if self.count % GAMES_PER_NOTE == 0:
            self._tell(f"Fetched {self.count:,} games.")

    def pass_over(self) -> None:
        self._passed_over += 1
        if self._passed_over % GAMES_PER_NOTE == 0:
            self._tell(f"Passed over {self._passed_over:,} games of other variants.")

    def add_gap(self, notice: Notice) -> None:
        """Write a rejected record, so that the results say what they lack, on a server too."""
        self._tell(notice.message)
        record = Record.unscored(Game(error=notice), 0, "rejected")
        self._file.write(record.model_dump_json().encode() + b"\n")
