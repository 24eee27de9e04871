"""The games that a command is given: paths, folders, addresses, and `-` for standard input."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from plymill.model.errors import InputError
from plymill_cli.messages import say

if TYPE_CHECKING:
    from plymill.model.game import Game
    from plymill.reading.read import Source

STANDARD_INPUT = Path("-")


def with_bounds(files: Sequence[Path], since: str | None, most: str | None) -> list[Path]:
    """Return *files* with `--since` and `--max` written into each player's name."""
    if since is None and most is None:
        return list(files)
    from plymill.reading.sites.address import Player
    from plymill.reading.sources import address_of

    players = {file: found for file in files if isinstance(found := address_of(file), Player)}
    if not players:
        raise InputError("--since and --max go with lichess:NAME or chesscom:NAME.")
    bounded = {file: Path(str(player.bounded(since, most))) for file, player in players.items()}
    return [bounded.get(file, file) for file in files]


def open_sources(files: Sequence[Path], *, is_event: bool = False) -> "list[Source]":
    """Return each file's name and how to open it. A folder stands for the game files in it."""
    from plymill.reading.sources import sources_of
    from plymill.reading.unpack import EVENT_NAMES, GAME_NAMES

    piped: Source = ("standard input", _open_standard_input)
    named = [piped if file == STANDARD_INPUT else file for file in files]
    return sources_of(named, say, names=EVENT_NAMES if is_event else GAME_NAMES)


def read_inputs(files: Sequence[Path]) -> "Iterator[Game]":
    from plymill.reading.limits import Limits
    from plymill.reading.read import read_sources
    from plymill.settings import load

    return read_sources(open_sources(files), load(Limits))


def _open_standard_input() -> BinaryIO:
    # Python aborts at its exit if a thread is still waiting on the buffered sys.stdin.
    return open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)
