"""Reads the input far ahead of the engines, so that a run knows early how long it will take."""

import pickle
import tempfile
import threading
from collections.abc import Callable, Iterable

from plymill.model.errors import SetupError
from plymill.model.game import Game

# Some 100,000 games. At this size the reading waits until they have all been taken.
MAX_WAITING_BYTES = 256 << 20


class ReadAhead:
    """A thread reads the games into a temporary file, where they wait without taking memory."""

    def __init__(
        self,
        games: Iterable[Game],
        count_positions: Callable[[Game], int],
        on_arrival: Callable[[], None],
    ) -> None:
        self._count_positions = count_positions
        self.games = 0
        self.positions = 0
        self.is_complete = False
        #: What ended the reading early.
        self.error: Exception | None = None
        self._taken = 0
        self._next_offset = self._size = 0
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._lock = threading.Condition()
        threading.Thread(target=self._read, args=(games, on_arrival), daemon=True).start()

    def take(self) -> Game | None:
        """Return the next game, if it has been read yet."""
        with self._lock:
            if self._taken == self.games:
                return None
            self._file.seek(self._next_offset)
            game: Game = pickle.load(self._file)
            self._next_offset = self._file.tell()
            self._taken += 1
            if self._taken == self.games:
                self._lock.notify()
            return game

    def is_exhausted(self) -> bool:
        return self.is_complete and self._taken == self.games

    def close(self) -> None:
        with self._lock:
            self._lock.notify()
            self._file.close()

    def _read(self, games: Iterable[Game], on_arrival: Callable[[], None]) -> None:
        try:
            for game in games:
                with self._lock:
                    self._make_room()
                    if self._file.closed:
                        return
                    self._append(game)
                    if self.games == self._taken + 1:
                        on_arrival()
        except Exception as error:
            self.error = error
        finally:
            self.is_complete = True
            on_arrival()

    def _make_room(self) -> None:
        if self._size > MAX_WAITING_BYTES:
            self._lock.wait_for(lambda: self._file.closed or self._taken == self.games)
            self._size = self._next_offset = 0

    def _append(self, game: Game) -> None:
        unwritten = pickle.dumps(game)
        try:
            self._file.seek(self._size)
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
        except OSError as error:
            raise SetupError(
                f"Cannot write to {tempfile.gettempdir()}: {error.strerror}."
            ) from error
        self._size = self._file.tell()
        self.games += 1
        self.positions += self._count_positions(game)
