"""Plain text in columns, for a terminal 80 wide.

Widths are fixed beforehand, so that each row can be printed as soon as it is known.
"""

import math
import textwrap
from dataclasses import dataclass

from rich.cells import cell_len, chop_cells, set_cell_size

from plymill.model.text import printable

WIDTH = 80
MISSING = "-"


@dataclass(frozen=True, slots=True)
class Column:
    title: str
    width: int
    is_number: bool = False

    def fit(self, text: str) -> str:
        text = printable(text)
        if self.is_number:
            # A number that is cut would be another number.
            return text.rjust(self.width)
        if cell_len(text) > self.width:
            text = set_cell_size(text, self.width - 1) + "…"
        return set_cell_size(text, self.width)


class Columns:
    def __init__(self, *columns: Column) -> None:
        self._columns = columns

    def header(self) -> str:
        rule = "─" * (sum(column.width + 1 for column in self._columns) - 1)
        return self.row(*(column.title for column in self._columns)) + rule + "\n"

    def row(self, *cells: object) -> str:
        fitted = (column.fit(str(cell)) for column, cell in zip(self._columns, cells, strict=False))
        return " ".join(fitted).rstrip() + "\n"


def paragraph(text: str, indent: int = 0) -> str:
    width = WIDTH - indent
    lines = textwrap.wrap(printable(text), width, break_on_hyphens=False)
    # textwrap counts characters, and some take two cells.
    return "".join(f"{' ' * indent}{part}\n" for line in lines for part in chop_cells(line, width))


def figure(value: float | None, decimals: int = 0) -> str:
    """Return *value* for display. Halves go up, as they do on Lichess."""
    if value is None:
        return MISSING
    return f"{math.floor(value * 10**decimals + 0.5) / 10**decimals:.{decimals}f}"
