"""What the argument of `plymill position` stands for: a FEN, a file, or a stored game."""

import io
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from plymill.model.errors import InputError
from plymill.model.game import Game
from plymill.model.position import MAX_FEN_CHARACTERS
from plymill.model.text import counted
from plymill.reading.limits import Limits
from plymill.reading.position import is_fen
from plymill.reading.read import read_games
from plymill.reading.sources import address_of
from plymill.reading.text import decode
from plymill.settings import load
from plymill_cli.inputs import STANDARD_INPUT, read_inputs
from plymill_cli.messages import say

_GAME_ID = re.compile(r"[0-9a-f]{20}-[0-9]{1,9}")
_FILE_NAME = re.compile(r".*\.[A-Za-z][A-Za-z0-9]{1,5}")

Item = TypeVar("Item")


def position_fields(text: str, number: int | None) -> dict[str, Any]:
    """Return the fields of a request that say which position is meant."""
    path = Path(text)
    if text and (path == STANDARD_INPUT or os.path.exists(path)):  # noqa: PTH110 (never raises)
        return (
            _from_game(read_inputs([path]), number) if path.is_dir() else _from_file(path, number)
        )
    if not is_fen(text) and (address_of(path) or _FILE_NAME.fullmatch(text)):
        return _from_game(read_inputs([path]), number)
    if number:
        raise InputError("--game goes with a file.")
    return {"game_id": text} if _GAME_ID.fullmatch(text) else _from_fen(text)


def _from_fen(text: str) -> dict[str, Any]:
    if len(text) > MAX_FEN_CHARACTERS:
        raise InputError(f"A FEN has at most {MAX_FEN_CHARACTERS:,} characters.")
    return {"fen": text.encode(errors="replace").decode()}


def _from_file(path: Path, number: int | None) -> dict[str, Any]:
    """Read games or else FENs, one a line."""
    limits, is_piped = load(Limits), path == STANDARD_INPUT
    try:
        raw = io.FileIO(sys.stdin.fileno(), closefd=False) if is_piped else io.FileIO(path)
        with io.BufferedReader(raw) as file:
            first = next(iter(_lines(file.peek())), "")
            if first.startswith(("[", "{")) or not is_fen(first):
                return _from_game(read_games(file, limits), number)
            content = file.read(limits.max_game_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    if len(content) > limits.max_game_bytes:
        raise InputError(f"The file of FENs is past {limits.describe('max_game_bytes')}.")
    return _from_fen(_chosen(_lines(content), number, "position"))


def _lines(content: bytes) -> list[str]:
    lines = "".join(decode([content])).split("\n")
    return [line.strip() for line in lines if line.strip()]


def _from_game(games: Iterable[Game], number: int | None) -> dict[str, Any]:
    game = _chosen(games, number, "game")
    if game.error:
        raise InputError(game.error.message)
    for warning in game.warnings:
        say(f"Warning: {warning.message}")
    moves = tuple(move.uci for move in game.moves)
    return {"fen": game.start().fen(), "moves": moves} | (
        {"chess960": True} if game.chess960 else {}
    )


def _chosen(items: Iterable[Item], number: int | None, noun: str) -> Item:
    count, only = 0, None
    for count, item in enumerate(items, 1):
        if count == number:
            return item
        if number is None and count > 1:
            raise InputError(f"There is more than one {noun} here. Choose one with --game N.")
        only = item
    if number or only is None:
        raise InputError(f"There is no {noun} {number or 1} among {counted(count, noun)}.")
    return only
