"""An event's files, told apart by their content: games, TRFs and FIDE's rating lists."""

import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO, Self

from plymill.model.errors import InputError, LimitError
from plymill.model.game import Game, Notice
from plymill.reading.faults import short_names
from plymill.reading.formats import RATING_LIST_SIGNATURE, is_trf
from plymill.reading.limits import Limits
from plymill.reading.rating_list import RatingList, read_rating_list
from plymill.reading.read import Source, read_text, read_with
from plymill.reading.text import decode
from plymill.reading.trf.read import read_trf
from plymill.reading.trf.types import Trf
from plymill.reading.unpack import BLOCK_BYTES, EVENT_NAMES, Content, zstd

# A TRF for each section, and a list for each month of a season.
MAX_TRFS, MAX_RATING_LISTS = 50, 12
# Stands for a file that was read, and has no games.
_SET_ASIDE = Notice("set_aside", "")


class EventFiles(ExitStack):
    """Reads each file once, packed or not. Use it in a `with`, and take its games first."""

    def __init__(self, sources: Iterable[Source], limits: Limits, *, upload: bool = False) -> None:
        super().__init__()
        self.trfs: list[Trf] = []
        self._sources = list(sources)
        self._limits = limits
        self._upload = upload
        self._lists: list[tuple[str, IO[bytes]]] = []
        # Of each file's first game, by identity: the games come through a reader that looks ahead.
        self._first_tags: dict[int, dict[str, str]] = {}

    def __enter__(self) -> Self:
        return self

    def games(self) -> Iterator[Game]:
        """Yield the games as `read_sources` does, and set the other files aside."""
        games = read_with(
            self._sources, self._limits, self._read, upload=self._upload, names=EVENT_NAMES
        )
        return (each for each in games if not each.error or each.error.code != _SET_ASIDE.code)

    def begins_file(self, game: Game) -> bool:
        return id(game.tags) in self._first_tags

    @property
    def has_rating_list(self) -> bool:
        return bool(self._lists)

    def rating_lists(self, ids: Collection[int], names: Collection[str] = ()) -> list[RatingList]:
        """Return what each list says of those with *ids*, and of *names*, for those without."""
        found = []
        for file, copy in self._lists:
            copy.seek(0)
            with zstd.open(copy) as stream:
                text = decode(iter(partial(stream.read, BLOCK_BYTES), b""))
                found.append(read_rating_list(text, ids, names, file))
        return found

    def _read(self, content: Content, limits: Limits, file: str | None) -> Iterator[Game]:
        head = "".join(decode([content.head]))
        if RATING_LIST_SIGNATURE.match(head):
            # Only its name tells a rapid or a blitz list from the standard one.
            self._keep_list(content, file or short_names([content.name or self._sources[0][0]])[0])
        elif is_trf(head):
            if len(self.trfs) == MAX_TRFS:
                raise LimitError(f"The event is past the limit of {MAX_TRFS} TRFs.")
            trf = read_trf(decode(iter(content.read, b"")), file)
            _refuse_damaged(content)
            self.trfs.append(trf)
        else:
            for number, game in enumerate(read_text(content, limits, file)):
                if not number:
                    self._first_tags[id(game.tags)] = game.tags
                yield game
            return
        yield Game(error=_SET_ASIDE)

    def _keep_list(self, content: Content, file: str) -> None:
        """Copy a list to disk, since whom to seek in it is known only after the last file."""
        if len(self._lists) == MAX_RATING_LISTS:
            raise LimitError(f"The event is past the limit of {MAX_RATING_LISTS} rating lists.")
        copy = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with zstd.open(copy, "wb", level=1) as packed:
            packed.writelines(iter(content.read, b""))
        _refuse_damaged(content)
        self._lists.append((file, copy))


def _refuse_damaged(content: Content) -> None:
    if content.is_damaged:
        raise InputError("The compressed file is cut short or damaged.")
