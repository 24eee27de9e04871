"""Checking an exported set, which anyone may have edited, before games rely on it."""

import gzip
import io
import zlib

import chess
from pydantic import ValidationError

from plymill.model.boards import epd_of
from plymill.model.errors import InputError, LimitError
from plymill.model.evaluation import Line, Mate
from plymill.model.openings import (
    MAX_LINE_PLIES,
    MAX_LINES,
    MAX_POSITIONS,
    MAX_SET_BYTES,
    MAX_STORED_DEPTH,
    MAX_STORED_NODES,
    MAX_STORED_SCORE,
)
from plymill.model.text import quote
from plymill.planning.opening_set import FOUND_JSON, ORIGIN_JSON, compressed
from plymill.planning.position import game_over
from plymill.reading.faults import first_fault
from plymill.reading.pgn.start import FEN_CHARACTERS
from plymill.reading.unpack import Content
from plymill.reading.variation import checked_variation

SIZE_LIMIT = f"the limit of {MAX_SET_BYTES >> 20} MiB for a set of openings"
MAX_ORIGIN_CHARACTERS = 200
# Far more than the longest line of a set, and little enough to parse at once.
MAX_ENTRY_BYTES = 1 << 14

_START = b'{"engine":'
_NO_SET = "This is not a set of openings. `plymill openings export` writes one."
_DAMAGE = (EOFError, OSError, zlib.error)


def starts_set(head: bytes) -> bool:
    """Say whether a file that starts with *head* is meant as a set."""
    try:
        return _unpacked(head, len(_START)) == _START
    except _DAMAGE:
        return False


def set_in(content: Content) -> bytes:
    """Return a file's bytes, unless it is plainly no set or is too big."""
    if not starts_set(content.head):
        raise InputError(_NO_SET)
    packed = content.peek(MAX_SET_BYTES + 1)
    if len(packed) > MAX_SET_BYTES:
        raise LimitError(f"The file is past {SIZE_LIMIT}.")
    return packed


def checked_set(packed: bytes) -> bytes:
    """Return the set as it is to be stored, with the same digest, or raise `InputError`.

    Its positions and moves are checked. Whether its scores are true, only a search could tell.
    """
    if not starts_set(packed):
        raise InputError(_NO_SET)
    try:
        text = _unpacked(packed, MAX_SET_BYTES + 1)
    except _DAMAGE as error:
        raise InputError("The set is cut short or damaged.") from error
    if len(text) > MAX_SET_BYTES:
        raise LimitError(f"The file unpacks to more than {SIZE_LIMIT}.")
    if text.count(b"\n") > MAX_POSITIONS:
        raise LimitError(f"A set has at most {MAX_POSITIONS:,} positions.")
    seen: set[str] = set()
    for number, line in enumerate(text.split(b"\n"), 1):
        try:
            _check_line(number, line, seen)
        except ValidationError as error:
            raise InputError(f"Line {number:,} of the set: {first_fault(error)}") from error
        except InputError as error:
            raise InputError(f"Line {number:,} of the set: {error}") from error
    if not seen:
        raise InputError("The set has no position.")
    return compressed(text)


def _unpacked(packed: bytes, most: int) -> bytes:
    with gzip.open(io.BytesIO(packed)) as file:
        return file.read(most)


def _check_line(number: int, line: bytes, seen: set[str]) -> None:
    if len(line) > MAX_ENTRY_BYTES:
        raise InputError(f"It is longer than {MAX_ENTRY_BYTES:,} bytes.")
    if number == 1:
        origin = ORIGIN_JSON.validate_json(line, strict=True)
        names = f"{origin.engine}{origin.preset}"
        if len(names) > MAX_ORIGIN_CHARACTERS or not names.isprintable():
            raise InputError("The names of its engine and search are too long, or not plain text.")
        return
    if line.count(b"\t") != 1:
        raise InputError("It must have a position, a tab and an evaluation.")
    position, evaluation = line.split(b"\t")
    epd = position.decode(errors="replace")
    if epd in seen:
        raise InputError("Its position has come before.")
    seen.add(epd)
    board, found = _board(epd), FOUND_JSON.validate_json(evaluation, strict=True)
    if not 1 <= len(found.lines) <= MAX_LINES:
        raise InputError(f"A position has from 1 to {MAX_LINES} lines.")
    if not (0 <= found.depth <= MAX_STORED_DEPTH and 0 <= found.nodes <= MAX_STORED_NODES):
        raise InputError("Its depth or nodes are out of range.")
    for each in found.lines:
        _check_variation(board, each)


def _board(epd: str) -> chess.Board:
    shown = quote(epd, FEN_CHARACTERS)
    try:
        board = chess.Board(epd)
    except ValueError as error:
        raise InputError(f"The position {shown} cannot be read.") from error
    if not board.is_valid() or game_over(board):
        raise InputError(f"{shown} is no legal position of a standard game in play.")
    if epd_of(board) != epd:
        raise InputError(f'The position {shown} must be written "{epd_of(board)}".')
    return board


def _check_variation(board: chess.Board, line: Line) -> None:
    score = line.score
    size, least = (score.moves, 1) if isinstance(score, Mate) else (abs(score.cp), 0)
    if not least <= size <= MAX_STORED_SCORE:
        raise InputError("A score is out of range.")
    if not 1 <= len(line.moves) <= MAX_LINE_PLIES:
        raise InputError(f"A line has from 1 to {MAX_LINE_PLIES} plies.")
    if checked_variation(board, line.moves) != line.moves:
        raise InputError("Castling must be written as the king's move, such as e1g1.")
