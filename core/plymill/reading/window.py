"""A view of a long text that always holds one whole game, and little more."""

import re
from collections.abc import Iterator

# Room to see what follows a game of the greatest size, and for a match that straddles a refill.
MARGIN = 1024


class Window:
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
