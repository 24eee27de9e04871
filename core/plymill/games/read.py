"""The one way in: from files of any kind that plymill reads to games, lazily and in order."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain, islice, repeat
from typing import BinaryIO
from zipfile import ZipInfo

from plymill.errors import InputError, LimitError
from plymill.games import sniff
from plymill.games.faults import quote
from plymill.games.game import Game, Notice
from plymill.games.json_games import read_json
from plymill.games.json_values import NOT_A_GAME
from plymill.games.limits import Limits
from plymill.games.pgn import ENDS_EARLY, read_game
from plymill.games.split import split_games
from plymill.games.text import decode
from plymill.games.unpack import (
    BLOCK_BYTES,
    ZIP_SIGNATURES,
    Archive,
    Budget,
    Content,
    decompress,
    open_archive,
)
from plymill.games.window import Window

#: A file's name, and how to open it.
Source = tuple[str, Callable[[], AbstractContextManager[BinaryIO]]]
TextReader = Callable[[Content, Limits], Iterator[Game]]

# A zip of gzipped files, sent gzipped, is the deepest that anyone packs on purpose.
MAX_PACKINGS = 3
# JSON that opens with this many things that are no games is something else.
MAX_LEADING_STRANGERS = 100
NAME_CHARACTERS = 200

DAMAGED = Notice("truncated", "The compressed file is cut short or damaged here.")


def read_games(stream: BinaryIO, limits: Limits) -> Iterator[Game]:
    """Yield the games of one file. A bad game is yielded with its error, and costs no other.

    Raises InputError, before the first game, for input that is no game file; and LimitError,
    perhaps later, for input past a limit on the whole.
    """
    yield from _read(Content(stream.read), limits, Budget(limits), _read_text)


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


def _from_sources(
    sources: Iterable[Source], limits: Limits, read_text: TextReader, *, upload: bool
) -> Iterator[Game]:
    shared_budget = Budget(limits)

    def games_of(open_file: Callable[[], AbstractContextManager[BinaryIO]]) -> Iterator[Game]:
        try:
            with open_file() as stream:
                budget = shared_budget if upload else Budget(limits)
                yield from _read(Content(stream.read), limits, budget, read_text)
        except OSError as error:
            # An upload's storage failing is no fault of the input, and may pass.
            if upload:
                raise
            raise InputError(f"{error.strerror or error}.") from error

    files = ((name, games_of(open_file)) for name, open_file in sources)
    games = _each_file(files, shares_limits=upload)
    yield from _counted(games, limits) if upload else games


def _counted(games: Iterator[Game], limits: Limits) -> Iterator[Game]:
    yield from islice(games, limits.max_upload_games)
    if next(games, None):
        raise LimitError(f"The upload holds more than {limits.describe('max_upload_games')}.")


def _each_file(
    files: Iterable[tuple[str, Iterator[Game]]], *, shares_limits: bool
) -> Iterator[Game]:
    # Refusals wait for the first game, since without one they are an error instead.
    refusals: list[InputError] = []
    has_games, count = False, 0
    for name, games in files:
        count += 1
        try:
            for game in games:
                yield from map(refused_file, refusals)
                refusals, has_games = [], True
                yield game
        except InputError as error:
            refusals.append(type(error)(f"{quote(name, NAME_CHARACTERS)[1:-1]}: {error}"))
            if shares_limits and isinstance(error, LimitError):
                raise refusals[-1] from error
    if refusals and count == 1:
        raise refusals[0]
    if not count:
        raise InputError("There are no files, and so no games.")
    if not has_games:
        raise InputError(f"None of the {count} files can be read. {refusals[0]}")
    yield from map(refused_file, refusals)


def refused_file(error: InputError) -> Game:
    code = "limit" if isinstance(error, LimitError) else "refused_file"
    return Game(error=Notice(code, str(error)))


def _read(
    content: Content, limits: Limits, budget: Budget, read_text: TextReader, packings: int = 0
) -> Iterator[Game]:
    if packings > MAX_PACKINGS:
        raise LimitError(f"The file is packed past the limit of {MAX_PACKINGS} times over.")
    deeper = partial(
        _read, limits=limits, budget=budget, read_text=read_text, packings=packings + 1
    )
    if content.head.startswith(ZIP_SIGNATURES):
        games = _read_archive(content, budget, deeper)
    elif unpacked := decompress(content, budget):
        games = deeper(unpacked)
    else:
        games = read_text(content, limits)
    return _marking_damage(games, content) if packings else games


def _read_archive(
    content: Content, budget: Budget, read: Callable[[Content], Iterator[Game]]
) -> Iterator[Game]:
    def games_of(archive: Archive, member: ZipInfo) -> Iterator[Game]:
        yield from read(archive.open(member))

    with open_archive(content, budget) as archive:
        files = ((archive.name(member), games_of(archive, member)) for member in archive.members)
        yield from _each_file(files, shares_limits=True)


def _marking_damage(games: Iterator[Game], content: Content) -> Iterator[Game]:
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
        yield Game(last.tags, error=DAMAGED)
    else:
        yield from (last, Game(error=DAMAGED))


def _count_text(content: Content, _limits: Limits) -> Iterator[Game]:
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


def _read_text(content: Content, limits: Limits) -> Iterator[Game]:
    sniff.refuse_binary(content.head)
    window = Window(decode(iter(content.read, b""), content.head), limits.max_game_bytes)
    head = window.text[:BLOCK_BYTES]
    if not window.text.strip() and len(window.text) <= limits.max_game_bytes:
        raise InputError("The file is empty.")
    sniff.refuse_markup(head)
    if sniff.is_json(head):
        games = read_json(window, limits)
    else:
        games = (read_game(raw, limits) for raw in split_games(window, limits))

    strangers: list[Game] = []
    for game in islice(games, MAX_LEADING_STRANGERS):
        if not game.error or game.error.code != NOT_A_GAME:
            yield from chain(strangers, [game], games)
            return
        strangers.append(game)
    raise InputError(f"No games in PGN or JSON are found. The file begins {quote(head)}.")
