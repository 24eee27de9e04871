"""Following broadcasts, and files that are rewritten during play: what is new at each look."""

import io
import re
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Self

from plymill.model.errors import InputError
from plymill.reading.pgn.unfinished import pairing_of, whole_games
from plymill.reading.read import Source
from plymill.reading.sites.broadcast import Broadcast
from plymill.reading.sources import Tell, address_of, files_under
from plymill.reading.unpack import EVENT_NAMES

# A PGN shows where it breaks off. Any other file is taken once it has been left alone for so long.
SETTLED_SECONDS = 3
_PGN_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[[A-Za-z]")
# What DGT LiveChess keeps for its web viewer, beside each round's PGN.
_VIEWER_FILES = ("tournament.json", "index.json", "game-*.json")


class Follower(ExitStack):
    def __init__(self, names: Sequence[Path], tell: Tell, ignored: Collection[Path] = ()) -> None:
        """Refuse *names* that cannot be followed. The *ignored* files are the caller's own."""
        super().__init__()
        addresses = {name: address_of(name) for name in names}
        self._paths = [name for name in names if not addresses[name]]
        for path in self._paths:
            if not (path.is_dir() or path.is_file()):
                raise InputError(f"{path} is no file or folder, and so cannot be followed.")
        self._broadcasts = [
            Broadcast(each, self._hear, tell) for each in addresses.values() if each
        ]
        self._ignored = {path.resolve() for path in ignored}
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._heard: dict[bytes, bytes] = {}
        self._unsent: dict[bytes, bytes] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        for broadcast in self._broadcasts:
            broadcast.start()
            self.callback(broadcast.close)
        return self

    def changes(self) -> list[Source]:
        """Return the files that have changed, as far as they are whole, and the games heard."""
        if error := next((each.error for each in self._broadcasts if each.error), None):
            raise error
        found = [(str(path), text) for path in self._files() if (text := self._new_text(path))]
        with self._lock:
            heard, self._unsent = b"\n\n".join(self._unsent.values()), {}
        found += [("broadcast.pgn", heard + b"\n")] * bool(heard)
        return [(name, partial(io.BytesIO, text)) for name, text in found]

    def _hear(self, game: bytes) -> None:
        pairing = pairing_of(game)
        with self._lock:
            if self._heard.get(pairing) != game:
                self._heard[pairing] = self._unsent[pairing] = game

    def _files(self) -> Iterator[Path]:
        for path in self._paths:
            # The folder may be empty as yet, or the file gone for a moment.
            with suppress(InputError):
                for file in files_under(path, EVENT_NAMES)[0]:
                    is_for_viewer = any(map(file.match, _VIEWER_FILES))
                    is_wanted = EVENT_NAMES.search(file.name) and not is_for_viewer
                    if file == path or (is_wanted and file.resolve() not in self._ignored):
                        yield file

    def _new_text(self, path: Path) -> bytes | None:
        try:
            status = path.stat()
            stamp = status.st_mtime_ns, status.st_size
            if self._stamps.get(path) == stamp:
                return None
            text = path.read_bytes()
        except OSError:
            # Windows lets nobody read a file while it is written.
            return None
        if _PGN_START.match(text):
            games, rest = whole_games(text)
            text = b"\n\n".join([*games, b""]) if rest or b"\0" in text else text
        elif abs(time.time() - status.st_mtime) < SETTLED_SECONDS:
            return None
        self._stamps[path] = stamp
        return text.strip() and text
