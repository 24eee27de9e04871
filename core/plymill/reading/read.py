"""The one way in: from files of any kind that plymill reads to games, lazily and in order."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat
from typing import BinaryIO
from zipfile import ZipInfo

from plymill.model.errors import InputError, LimitError
from plymill.model.game import Game, Notice
from plymill.model.text import quote
from plymill.reading import sniff
from plymill.reading.file_names import NAME_CHARACTERS, in_file, short_names, shown_name
from plymill.reading.json.games import read_json
from plymill.reading.json.values import NOT_A_GAME
from plymill.reading.limits import Limits
from plymill.reading.pgn.game import ENDS_EARLY, read_game
from plymill.reading.pgn.split import split_games
from plymill.reading.text import decode
from plymill.reading.unpack import (
    BLOCK_BYTES,
    ZIP_SIGNATURES,
    Archive,
    Budget,
    Content,
    decompress,
    open_archive,
)
from plymill.reading.window import Window

#: A file's name, and how to open it.
Source = tuple[str, Callable[[], AbstractContextManager[BinaryIO]]]
#: The last argument here and below is the file to name in notices: None if it is the only one.
TextReader = Callable[[Content, Limits, str | None], Iterator[Game]]

# A zip of gzipped files, sent gzipped, is the deepest that anyone packs on purpose.
MAX_PACKINGS = 3
# JSON that opens with this many things that are no games is something else.
MAX_LEADING_STRANGERS = 100

DAMAGED = Notice("truncated", "The compressed file is cut short or damaged here.")


def read_games(stream: BinaryIO, limits: Limits) -> Iterator[Game]:
    """Yield the games of one file. A bad game is yielded with its error, and costs no other.

    Raises InputError, before the first game, for input that is no game file; and LimitError,
    perhaps later, for input past a limit on the whole.
    """
    yield from _read(Content(stream.read), None, limits, Budget(limits), _read_text)


def read_sources(
    sources: Iterable[Source], limits: Limits, *, upload: bool = False
) -> Iterator[Game]:
    """Yield the games of several files. A refused file among others is one rejected game.

    Raises InputError, before the first game, if every file is refused. The files of an *upload*
    share its limits, and passing one raises LimitError.
    """
    return _from_sources(sources, limits, _read_text, upload=upload)


def refuse_oversized(sources: Iterable[Source], limits: Limits) -> None:
    """Raise LimitError for an upload that is sure to pass a limit, without reading any game."""
    for _ in _from_sources(sources, limits, _count_text, upload=True):
        pass


def skim(sources: Iterable[Source], limits: Limits) -> Iterator[Game]:
    """Yield an item for each game of an upload, far faster than the games can be read."""

    def skim_text(content: Content, limits: Limits, file: str | None) -> Iterator[Game]:
        has_event_tags = b'\n[Event "' in content.head
        return (_count_text if has_event_tags else _read_text)(content, limits, file)

    # Each game is refused at its second ply, and none for being one too many.
    skimming = limits.model_copy(update={"max_game_plies": 1, "max_upload_games": 1 << 30})
    return _from_sources(sources, skimming, skim_text, upload=True)


def _from_sources(
    sources: Iterable[Source], limits: Limits, read_text: TextReader, *, upload: bool
) -> Iterator[Game]:
    shared_budget = Budget(limits)

    def games_of(
        open_file: Callable[[], AbstractContextManager[BinaryIO]], file: str | None
    ) -> Iterator[Game]:
        try:
            with open_file() as stream:
                budget = shared_budget if upload else Budget(limits)
                yield from _read(Content(stream.read), file, limits, budget, read_text)
        except OSError as error:
            # An upload's storage failing is no fault of the input, and may pass.
            if upload:
                raise
            raise InputError(f"{error.strerror or error}.") from error

    listed = list(sources)
    names = short_names([name for name, _ in listed])
    files = (
        (name, file, games_of(open_file, file if listed[1:] else None))
        for (name, open_file), file in zip(listed, names, strict=True)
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


def _read(
    content: Content,
    file: str | None,
    limits: Limits,
    budget: Budget,
    read_text: TextReader,
    *,
    packings: int = 0,
) -> Iterator[Game]:
    if packings > MAX_PACKINGS:
        raise LimitError(f"The file is packed past the limit of {MAX_PACKINGS} times over.")
    deeper = partial(
        _read, limits=limits, budget=budget, read_text=read_text, packings=packings + 1
    )
    if content.head.startswith(ZIP_SIGNATURES):
        games = _read_archive(content, file, budget, deeper)
    elif unpacked := decompress(content, budget):
        games = deeper(unpacked, file)
    else:
        games = read_text(content, limits, file)
    return _marking_damage(games, content, file) if packings else games


def _read_archive(
    content: Content,
    file: str | None,
    budget: Budget,
    read: Callable[[Content, str | None], Iterator[Game]],
) -> Iterator[Game]:
    def path_of(name: str) -> str:
        return shown_name(f"{file}/{name}" if file else name)

    def games_of(archive: Archive, member: ZipInfo) -> Iterator[Game]:
        is_alone = not file and len(archive.members) == 1
        yield from read(archive.open(member), None if is_alone else path_of(archive.name(member)))

    with open_archive(content, budget) as archive:
        names = zip(map(archive.name, archive.members), archive.members, strict=True)
        files = ((name, path_of(name), games_of(archive, member)) for name, member in names)
        games = _each_file(files, shares_limits=True)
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
    start = b'\n{"' if content.head.lstrip().startswith(b'{"') else b'\n[Event "'
    starts, carried = 0, b"\n"
    for block in iter(content.read, b""):
        text = carried + block
        found = text.count(start)
        starts += found
        yield from repeat(blank, found)
        carried = text[1 - len(start) :]
    if not starts:
        yield blank


def _read_text(content: Content, limits: Limits, file: str | None) -> Iterator[Game]:
    sniff.refuse_binary(content.head)
    window = Window(decode(iter(content.read, b""), content.head), limits.max_game_bytes)
    head = window.text[:BLOCK_BYTES]
    if not window.text.strip() and len(window.text) <= limits.max_game_bytes:
        raise InputError("The file is empty.")
    sniff.refuse_markup(head)
    if sniff.is_json(head):
        games = read_json(window, limits, file)
    else:
        games = (in_file(read_game(raw, limits), file) for raw in split_games(window, limits))

    strangers: list[Game] = []
    for game in islice(games, MAX_LEADING_STRANGERS):
        if not game.error or game.error.code != NOT_A_GAME:
            yield from chain(strangers, [game], games)
            return
        strangers.append(game)
    raise InputError(f"No games in PGN or JSON are found. The file begins {quote(head)}.")
