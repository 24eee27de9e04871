"""A Lichess broadcast's stream, which sends all its games, and then each again when it changes."""

import threading
import time
from collections.abc import Callable
from contextlib import closing

import httpx

from plymill.model.errors import InputError, PlymillError, UnavailableError
from plymill.reading.pgn.unfinished import whole_games
from plymill.reading.sites import lichess
from plymill.reading.sites.address import Address, Page
from plymill.reading.sites.session import MissingError, Session, Tell

STREAMS = {
    "round": "/api/stream/broadcast/round/{}.pgn",
    # It has only the rounds that are under way, or have just ended.
    "broadcast": "/api/stream/broadcast/tour/{}.pgn",
}
PGN = "application/x-chess-pgn"
RECONNECT_SECONDS = 5
# A stream is opened anew after this long, for the rounds that have begun meanwhile.
STREAM_SECONDS = 900
LONGEST_PAUSE_SECONDS = 3600


class Broadcast(threading.Thread):
    """Gives each game's text to *take* as it comes, until it is closed or has an `error`."""

    def __init__(self, address: Address, take: Callable[[bytes], None], tell: Tell) -> None:
        if not isinstance(address, Page) or address.kind not in STREAMS:
            raise InputError(f"{address} cannot be followed. Give a broadcast or its round.")
        super().__init__(daemon=True)
        self.error: PlymillError | None = None
        self._page, self._take, self._tell = address, take, tell
        self._closed = threading.Event()
        self._heard_at: float | None = None
        self._is_away = False

    def close(self) -> None:
        self._closed.set()

    def run(self) -> None:
        with closing(Session(lichess.HOST, self._tell, LONGEST_PAUSE_SECONDS)) as session:
            while not (self._closed.is_set() or self.error):
                try:
                    self._listen(session)
                except MissingError:
                    self.error = InputError(f"Lichess has no such {self._page.kind}.")
                except UnavailableError as error:
                    self._note(error)
                except PlymillError as error:
                    self.error = error
                self._closed.wait(RECONNECT_SECONDS)

    def _note(self, error: UnavailableError) -> None:
        # Players do think for minutes on end.
        if not (self._is_away or isinstance(error.__cause__, httpx.ReadTimeout)):
            self._is_away = True
            self._tell(f"{error} Trying again.")

    def _listen(self, session: Session) -> None:
        opened_at, kind, rest = time.monotonic(), self._page.kind, b""
        may_have_missed = self._heard_at is None or opened_at > self._heard_at + STREAM_SECONDS
        if kind == "broadcast" and may_have_missed:
            self._give(session.document(lichess.PATHS[kind].format(*self._page.ids), PGN))
        with closing(session.chunks(STREAMS[kind].format(*self._page.ids), PGN)) as chunks:
            for chunk in chunks:
                rest = self._give(rest + chunk)
                if self._closed.is_set() or time.monotonic() > opened_at + STREAM_SECONDS:
                    return

    def _give(self, text: bytes) -> bytes:
        self._heard_at, self._is_away = time.monotonic(), False
        games, rest = whole_games(text)
        for game in games:
            self._take(game)
        return rest
