"""From bytes in any usual encoding to text whose lines end in LF, and a window on that text."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile

#: The encoding is told from so many blocks, from the first that is not plain ASCII on.
SAMPLED_BLOCKS = 16
# Room to see what follows a game of the greatest size, and for a match that straddles a refill.
MARGIN = 1024

#: Those that chess programs write. Each further one would take some names for its own.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1257", "koi8-r", "gb18030"),
)

_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")
# Byte order marks, zero-width spaces, soft hyphens, direction marks, padding, DOS's end of file.
_INVISIBLE = "\ufeff\u200b\u2060\u00ad\u200e\u200f\0\x1a"


def encoding_of(data: bytes) -> str:
    # Imported here, since ASCII files should not wait for it.
    import chardet

    # Moves and most tags are ASCII, and would only dilute the evidence.
    data = data.rstrip(b"\0")
    words = (word for word in _WORD.findall(data) if not word.isascii())
    sample = data if b"\0" in data else b" ".join(words)
    return chardet.detect(sample, include_encodings=ENCODINGS)["encoding"] or "utf-8"


def decode(blocks: Iterable[bytes]) -> Iterator[str]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for text in _characters(iter(blocks)):
        for character in _INVISIBLE:
            text = text.replace(character, "")
        # Windows-1250 has a lone accent where Windows-1252 has the sign of a draw.
        yield newlines.decode(text.replace("\u02dd", "½"))
    yield newlines.decode("", final=True)


def _characters(blocks: Iterator[bytes]) -> Iterator[str]:
    """Lines of ASCII are the same in every encoding, so the choice waits for the first other."""
    for block in blocks:
        if _is_ascii(block):
            yield block.decode()
            continue
        start = sum(map(len, takewhile(_is_ascii, block.splitlines(keepends=True))))
        yield block[:start].decode()
        ahead = [block[start:], *islice(blocks, SAMPLED_BLOCKS - 1)]
        yield from codecs.iterdecode(chain(ahead, blocks), encoding_of(b"".join(ahead)), "replace")


def _is_ascii(data: bytes) -> bool:
    # Zeros are a sign of UTF-16 or UTF-32.
    return data.isascii() and b"\0" not in data


class Window:
    """A view of a long text that always holds one whole game, and little more."""

    def __init__(self, chunks: Iterator[str], reach: int) -> None:
        self._chunks = chunks
        self._reach = reach
        self._has_more = True
        self.text = ""
        self.position = 0
        self.line = 1
        self.advance(0)

    @property
    def horizon(self) -> int:
        """Where a search for the end of the game that begins here may stop."""
        return min(len(self.text), self.position + self._reach + MARGIN)

    @property
    def is_at_end(self) -> bool:
        return self.position == len(self.text)

    def exceeds_reach(self, end: int) -> bool:
        return len(self.text[self.position : end].encode()) > self._reach

    def line_at(self, index: int) -> int:
        return self.line + self.text.count("\n", self.position, index)

    def advance(self, index: int) -> None:
        """Move on to *index*. All indexes into `text` are stale afterwards."""
        self.line, self.position = self.line_at(index), index
        wanted = self._reach + 2 * MARGIN
        if not self._has_more or len(self.text) - index >= wanted:
            return
        # Patterns look behind them, for the start of a line.
        self.position = min(index, MARGIN)
        parts, size = [self.text[index - self.position :]], len(self.text) - index
        for chunk in self._chunks:
            parts.append(chunk)
            size += len(chunk)
            # Filling twice over keeps the copying in proportion to the text.
            if size >= 2 * wanted:
                break
        else:
            self._has_more = False
        self.text = "".join(parts)

    def skip_to(self, pattern: re.Pattern[str]) -> None:
        """Move on to the next match however far it is, or to the end."""
        while not (match := pattern.search(self.text, self.position)) and self._has_more:
            self.advance(len(self.text) - MARGIN)
        self.advance(match.start() if match else len(self.text))
