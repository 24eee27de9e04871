"""The one way in: from files of any kind that plymill reads to games, lazily and in order."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import chain, islice, repeat
from typing import BinaryIO
from zipfile import ZipInfo

from plymill.model.errors import InputError, LimitError
from plymill.model.game import Game, Notice
from plymill.model.text import quote
from plymill.reading import formats
from plymill.reading.faults import (
    ENDS_EARLY,
    NAME_CHARACTERS,
    NOT_A_GAME,
    in_file,
    short_names,
    shown_name,
)
from plymill.reading.formats import FORMAT_NAMES, FORMATS, PGN, format_of
from plymill.reading.limits import Limits
from plymill.reading.text import Window, decode
from plymill.reading.unpack import (
    BLOCK_BYTES,
    GAME_NAMES,
    ZIP_SIGNATURES,
    Budget,
    Content,
    decompress,
    open_archive,
)

Opener = Callable[[], AbstractContextManager[BinaryIO]]
#: A file's name, and how to open it.
Source = tuple[str, Opener]
#: The last argument here and below is the file to name in notices: None if it is the only one.
TextReader = Callable[[Content, Limits, str | None], Iterator[Game]]

# A zip of gzipped files, sent gzipped, is the deepest that anyone packs on purpose.
MAX_PACKINGS = 3
# JSON that opens with this many things that are no games is something else.
MAX_LEADING_NON_GAMES = 100

DAMAGED = Notice("truncated", "The compressed file is cut short or damaged here.")


def read_games(stream: BinaryIO, limits: Limits) -> Iterator[Game]:
    """Yield the games of one file. A bad game is yielded with its error, and costs no other.

    Raises InputError, before the first game, for input that is no game file; and LimitError,
    perhaps later, for input past a limit on the whole.
    """
    yield from _Unpacker(limits, Budget(limits), read_text).games(Content(stream.read), None)


def read_sources(
    sources: Iterable[Source], limits: Limits, *, upload: bool = False
) -> Iterator[Game]:
    """Yield the games of several files. A refused file among others is one rejected game.

    Raises InputError, before the first game, if every file is refused. The files of an *upload*
    share its limits, and passing one raises LimitError.
    """
    return read_with(sources, limits, read_text, upload=upload)


def refuse_oversized(sources: Iterable[Source], limits: Limits) -> None:
    """Raise LimitError for an upload that is sure to pass a limit, without reading any game."""
    for _ in read_with(sources, limits, _count_text, upload=True):
        pass


def skim(sources: Iterable[Source], limits: Limits) -> Iterator[Game]:
    """Yield an item for each game of an upload, far faster than the games can be read."""

    def skim_text(content: Content, limits: Limits, file: str | None) -> Iterator[Game]:
        has_event_tags = b"\n" + PGN.game_start in content.head
        return (_count_text if has_event_tags else read_text)(content, limits, file)

    # Each game is refused at its second ply, and none for being one too many.
    skimming = limits.model_copy(update={"max_game_plies": 1, "max_upload_games": 1 << 30})
    return read_with(sources, skimming, skim_text, upload=True)


def read_with(
    sources: Iterable[Source],
    limits: Limits,
    reader: TextReader,
    *,
    upload: bool,
    names: re.Pattern[str] = GAME_NAMES,
) -> Iterator[Game]:
    """Yield what *reader* finds in each unpacked file. Of a zip, those with *names* are read."""
    shared_budget = Budget(limits)

    def games_of(open_file: Opener, file: str | None) -> Iterator[Game]:
        try:
            with open_file() as stream:
                budget = shared_budget if upload else Budget(limits)
                yield from _Unpacker(limits, budget, reader, names).games(
                    Content(stream.read), file
                )
        except OSError as error:
            # An upload's storage failing is no fault of the input, and may pass.
            if upload:
                raise
            raise InputError(f"{error.strerror or error}.") from error

    listed = list(sources)
    shown = short_names([name for name, _ in listed])
    files = (
        (name, file, games_of(open_file, file if listed[1:] else None))
        for (name, open_file), file in zip(listed, shown, strict=True)
    )
    games = _each_file(files, shares_limits=upload)
    yield from _counted(games, limits) if upload else games


def _counted(games: Iterator[Game], limits: Limits) -> Iterator[Game]:
    yield from islice(games, limits.max_upload_games)
    if next(games, None):
        raise LimitError(f"The upload holds more than {limits.describe('max_upload_games')}.")


def _each_file(
    files: Iterable[tuple[str, str, Iterator[Game]]], *, shares_limits: bool
) -> Iterator[Game]:
    """Yield the games of *files*, each of which has its name as given, and as notices give it."""
    # Refusals wait for the first game, since without one they are an error instead.
    refusals: list[Game] = []
    first_error: InputError | None = None
    has_games, count = False, 0
    for name, file, games in files:
        count += 1
        try:
            for game in games:
                yield from refusals
                refusals, has_games = [], True
                yield game
        except InputError as error:
            named = type(error)(f"{quote(name, NAME_CHARACTERS)[1:-1]}: {error}")
            if shares_limits and isinstance(error, LimitError):
                raise named from error
            first_error = first_error or named
            refusals.append(refused_file(error, file))
    if first_error and count == 1:
        raise first_error
    if not count:
        raise InputError("There are no files, and so no games.")
    if not has_games:
        raise InputError(f"None of the {count} files can be read. {first_error}")
    yield from refusals


def refused_file(error: InputError, file: str) -> Game:
    code = "limit" if isinstance(error, LimitError) else "refused_file"
    return Game(error=Notice(code, f"{file}: {error}", file=file))


@dataclass(frozen=True, slots=True)
class _Unpacker:
    """Opens a file's packings, and has *read_text* read what is in them."""

    limits: Limits
    budget: Budget
    read_text: TextReader
    names: re.Pattern[str] = GAME_NAMES

    def games(self, content: Content, file: str | None, packings: int = 0) -> Iterator[Game]:
        if packings > MAX_PACKINGS:
            raise LimitError(f"The file is packed past the limit of {MAX_PACKINGS} times over.")
        if content.head.startswith(ZIP_SIGNATURES):
            games = self._in_archive(content, file, packings + 1)
        elif unpacked := decompress(content, self.budget):
            games = self.games(unpacked, file, packings + 1)
        else:
            games = self.read_text(content, self.limits, file)
        return _marking_damage(games, content, file) if packings else games

    def _in_archive(self, content: Content, file: str | None, packings: int) -> Iterator[Game]:
        def games_of(member: ZipInfo, path: str) -> Iterator[Game]:
            is_alone = not file and len(archive.members) == 1
            yield from self.games(archive.open(member), None if is_alone else path, packings)

        def named(member: ZipInfo) -> tuple[str, str, Iterator[Game]]:
            name = archive.name(member)
            path = shown_name(f"{file}/{name}" if file else name)
            return name, path, games_of(member, path)

        with open_archive(content, self.budget, self.names) as archive:
            games = _each_file(map(named, archive.members), shares_limits=True)
            if skipped := archive.passed_over():
                more = f", like {len(skipped) - 1} more" if skipped[1:] else ""
                message = f"{quote(skipped[0])} in the zip holds games, but is skipped{more}."
                warning = Notice("skipped_file", f"{message} End its name in .pgn.", file=file)
                first = next(games)
                yield replace(first, warnings=(*first.warnings, warning))
            yield from games


def _marking_damage(games: Iterator[Game], content: Content, file: str | None) -> Iterator[Game]:
    """End the games of a damaged file with a rejected one: the game that was cut, if any was."""
    try:
        last = next(games)
    except InputError as error:
        if content.is_damaged and not isinstance(error, LimitError):
            raise InputError("The compressed file is cut short or damaged.") from error
        raise
    for game in games:
        yield last
        last = game
    if not content.is_damaged or (last.error and last.error.code == DAMAGED.code):
        yield last
    elif not last.error and (not last.moves or any(w.code == ENDS_EARLY for w in last.warnings)):
        yield in_file(Game(last.tags, error=DAMAGED), file)
    else:
        yield from (last, in_file(Game(error=DAMAGED), file))


def _count_text(content: Content, _limits: Limits, _file: str | None) -> Iterator[Game]:
    """Yield a blank game for each line that surely starts one, and at least one."""
    blank = Game()
    fitting = (each for each in FORMATS if content.head.lstrip().startswith(each.game_start))
    start = b"\n" + next(fitting, PGN).game_start
    starts, carried = 0, b"\n"
    for block in iter(content.read, b""):
        text = carried + block
        found = text.count(start)
        starts += found
        yield from repeat(blank, found)
        carried = text[1 - len(start) :]
    if not starts:
        yield blank


def read_text(content: Content, limits: Limits, file: str | None) -> Iterator[Game]:
    formats.refuse_binary(content.head)
    window = Window(decode(iter(content.read, b"")), limits.max_game_bytes)
    head = window.text[:BLOCK_BYTES]
    if not window.text.strip() and len(window.text) <= limits.max_game_bytes:
        raise InputError("The file is empty.")
    formats.refuse_event_file(head)
    formats.refuse_markup(head)
    games = format_of(head).read(window, limits, file)
    non_games: list[Game] = []
    for game in islice(games, MAX_LEADING_NON_GAMES):
        if not game.error or game.error.code != NOT_A_GAME:
            yield from chain(non_games, [game], games)
            return
        non_games.append(game)
    raise InputError(f"No games in {FORMAT_NAMES} are found. The file begins {quote(head)}.")
