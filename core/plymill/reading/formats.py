"""The formats that games are read from. A new one is a package here, and an entry in FORMATS."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from plymill.model.game import Game
from plymill.reading.json.games import read_json
from plymill.reading.limits import Limits
from plymill.reading.pgn.game import read_pgn
from plymill.reading.text import Window


@dataclass(frozen=True, slots=True)
class InputFormat:
    name: str
    #: Files so named are taken from a folder or a zip. Their content still tells their format.
    suffixes: tuple[str, ...]
    #: What shows the format, somewhere near the start of the text.
    signature: re.Pattern[str]
    #: A line that begins so surely begins a game, which lets an upload be counted unread.
    game_start: bytes
    #: Yields each game, a bad one with its error. The last argument is for `in_file`.
    read: Callable[[Window, Limits, str | None], Iterator[Game]]


PGN = InputFormat(
    name="PGN",
    suffixes=(".pgn", ".txt"),
    signature=re.compile(r'\[\w+ "|^1\.', re.M),
    game_start=b'[Event "',
    read=read_pgn,
)
JSON = InputFormat(
    name="JSON",
    suffixes=(".json", ".ndjson", ".jsonl"),
    signature=re.compile(
        r'^[ \t\x1e]*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\A\s*(?:\[\s*\]|\{\s*\})\s*\Z', re.M
    ),
    game_start=b'{"',
    read=read_json,
)
FORMATS = (PGN, JSON)
FORMAT_NAMES = " or ".join(each.name for each in FORMATS)


def format_of(head: str) -> InputFormat:
    """Return the format whose signature comes first. Bare moves have none, and are PGN."""
    places = {each: found.start() for each in FORMATS if (found := each.signature.search(head))}
    return min(places, key=places.__getitem__, default=PGN)
