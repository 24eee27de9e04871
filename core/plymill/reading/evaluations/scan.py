"""Finding the lines of a few positions among hundreds of millions, without parsing the others."""

import io
import re
import sys
from collections.abc import Collection, Iterator
from itertools import compress
from operator import itemgetter

import chess
from pydantic_core import from_json

from plymill.model.boards import epd_of
from plymill.model.errors import InputError, LimitError
from plymill.reading.limits import MIB, Limits
from plymill.reading.text import decode
from plymill.reading.unpack import Budget, Content, decompress

# Lichess's longest have some 2,000.
MAX_LINE_BYTES = MIB

#: How Lichess starts every line.
_START = b'{"fen":"'
_FEN = re.compile(rb'"fen"\s*:\s*"(([^ "]*)[^"]*)"')


class Scan:
    """One pass over a file, packed or not, for the positions whose *epds* are given."""

    def __init__(self, content: Content, epds: Collection[str]) -> None:
        # Only a block is held at a time, so no size is too great.
        unlimited = Budget(Limits(max_unpacked_bytes=sys.maxsize))
        self._content = decompress(content, unlimited) or content
        self._epds = set(epds)
        self._placements = {epd.split()[0].encode() for epd in epds}
        width = len(_START) + min(map(len, self._placements))
        self._head_of = itemgetter(slice(width))
        self._heads = {self._head_of(_START + each) for each in self._placements}
        self.lines = 0
        self.is_cut_short = False

    def blocks(self) -> Iterator[list[tuple[int, str, bytes]]]:
        """Yield each block's wanted lines, which mostly are none, with their numbers and EPDs."""
        rest = b""
        for number, block in enumerate(self._text()):
            if not number and not (b'"evals"' in block and _FEN.search(block)):
                break
            lines = io.BytesIO(rest + block).readlines()
            rest = b"" if block.endswith(b"\n") else lines.pop()
            if len(rest) > MAX_LINE_BYTES:
                raise LimitError(
                    f"Line {self.lines + 1:,} is past the limit of {MAX_LINE_BYTES // MIB} MiB."
                )
            yield self._wanted(lines)
        self.is_cut_short = self._content.is_damaged
        if _is_json(rest):
            yield self._wanted([rest])
        elif rest.strip():
            self.is_cut_short = True
        if not self.lines:
            raise InputError(
                "The file is cut short or damaged before its first position."
                if self.is_cut_short
                else 'These are not Lichess\'s evaluations, whose lines have "fen" and "evals".'
            )

    def _text(self) -> Iterator[bytes]:
        blocks = iter(self._content.read, b"")
        if self._content.head.startswith(_START) and b"\r" not in self._content.head:
            return blocks
        # Another program has written it, perhaps as UTF-16 or with other line ends.
        return map(str.encode, filter(None, decode(blocks)))

    def _wanted(self, lines: list[bytes]) -> list[tuple[int, str, bytes]]:
        numbered: Iterator[tuple[int, bytes]] = enumerate(lines, self.lines + 1)
        self.lines += len(lines)
        heads = list(map(self._head_of, lines))
        # If the least and the greatest start so, all do. Their heads then rule out most of them,
        # at half the cost of a regular expression.
        if heads and min(heads).startswith(_START) and max(heads).startswith(_START):
            if self._heads.isdisjoint(heads):
                return []
            numbered = compress(numbered, map(self._heads.__contains__, heads))
        return [(number, epd, line) for number, line in numbered if (epd := self._epd_in(line))]

    def _epd_in(self, line: bytes) -> str | None:
        match = _FEN.search(line)
        if not match or match[2] not in self._placements:
            return None
        epd = match[1].decode(errors="replace")
        if epd not in self._epds:
            # It may have move counters, or an en passant square that no pawn can take on.
            try:
                epd = epd_of(chess.Board(epd))
            except ValueError:
                return None
        return epd if epd in self._epds else None


def _is_json(line: bytes) -> bool:
    try:
        from_json(line)
    except ValueError:
        return False
    return True
