"""Plain text as it streams: paragraphs and figures for a terminal 80 wide, and lines of JSON."""

import math
import textwrap
from collections.abc import Iterable, Iterator

from rich.cells import chop_cells

from plymill.model.text import UNPRINTABLE, printable

WIDTH = 80
MISSING = "-"


def paragraph(text: str, indent: int = 0) -> str:
    width = WIDTH - indent
    lines = textwrap.wrap(printable(text), width, break_on_hyphens=False)
    # textwrap counts characters, and some take two cells.
    return "".join(f"{' ' * indent}{part}\n" for line in lines for part in chop_cells(line, width))


def list_item(text: str) -> str:
    return "- " + paragraph(text, 2).lstrip()


def figure(value: float | None, decimals: int = 0) -> str:
    """Return *value* for display. Halves go up, as they do on Lichess."""
    if value is None:
        return MISSING
    return f"{math.floor(value * 10**decimals + 0.5) / 10**decimals:.{decimals}f}"


def halves(points: float) -> str:
    """Return a score as chess players write it.

    >>> halves(0.5), halves(1), halves(7.5)
    ('½', '1', '7½')
    """
    whole = int(points)
    return f"{whole or ''}½" if points != whole else str(whole)


def as_lines(objects: Iterable[str]) -> Iterator[str]:
    return (_escaped(text) + "\n" for text in objects)


def as_array(objects: Iterable[str]) -> Iterator[str]:
    before = "[\n"
    for text in objects:
        yield before + _escaped(text)
        before = ",\n"
    yield "[]\n" if before == "[\n" else "\n]\n"


def _escaped(text: str) -> str:
    """Escape the controls that JSON allows, but terminals obey and line readers split at."""
    if text.isascii() and "\x7f" not in text:
        return text
    return UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
