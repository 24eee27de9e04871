"""The table that every report is made of. It is written as text, as CSV or, by the macros in
`html/templates/table.html`, as HTML."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Generic, Literal, NamedTuple, Self, TypeVar

from rich.cells import cell_len, set_cell_size

from plymill.model.text import printable
from plymill.render.text import WIDTH, figure, list_item, paragraph

Value = str | int | float | None
Medium = Literal["terminal", "page", "csv"]
#: `name` and `prose` give way where room is short, and `main` is the figure that orders the table.
Style = Literal["name", "prose", "text", "number", "main", "round"]

EVERYWHERE: tuple[Medium, ...] = ("terminal", "page", "csv")
SHOWN: tuple[Medium, ...] = ("terminal", "page")
WIDE: tuple[Medium, ...] = ("page", "csv")
CSV_ONLY: tuple[Medium, ...] = ("csv",)

LEAST_NAME_WIDTH = 16
MOST_ROWS_OF_HALF_A_PAGE = 30
OVERRIDE_MARK = "†"
OVERRIDE_NOTE = f"{OVERRIDE_MARK} Affected by the organiser's overrides."
# Without it, Excel takes UTF-8 for the local code page.
BYTE_ORDER_MARK = "\ufeff"
CSV_DECIMALS = 4
# Where the list separator is a semicolon, a spreadsheet begins a new cell after one.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[ \"]{0,80}[-=+@\uff0b\uff0d\uff1d\uff20])")

Item = TypeVar("Item")
Item_contra = TypeVar("Item_contra", contravariant=True)


class Cell(NamedTuple):
    """Needed only where a bare value would not say enough."""

    #: For a spreadsheet, where `text` is for people.
    value: Value
    text: str
    is_overridden: bool = False
    #: What it may link to: a player's id, or a game's on a server.
    player_id: str | None = None
    game_id: str | None = None
    #: Where `text` tells of several games, each one's part of it and its id.
    games: tuple[tuple[str, str | None], ...] = ()


Row = Sequence[Cell | Value]


def plain(value: Value, is_overridden: bool = False) -> Cell:
    # Text is kept as it is, since in a table for a page alone it may be markup.
    text = value if isinstance(value, str) else "" if value is None else str(value)
    return Cell(value, text, is_overridden)


def decimal(value: float | None, decimals: int, is_overridden: bool = False) -> Cell:
    return Cell(value, "" if value is None else figure(value, decimals), is_overridden)


def signed(value: float | None, decimals: int, is_overridden: bool = False) -> Cell:
    text = "" if value is None else f"{value:{'+' if value else ''}.{decimals}f}"
    return Cell(value, text, is_overridden)


def as_cell(cell: Cell | Value) -> Cell:
    return cell if isinstance(cell, Cell) else plain(cell)


@dataclass(frozen=True, slots=True)
class Column:
    title: str
    #: In text. Without one, the column is as wide as its cells, and the rows cannot stream.
    width: int | None = None
    style: Style = "number"
    #: Its name in CSV, where that is not the title.
    key: str = ""
    media: tuple[Medium, ...] = EVERYWHERE


@dataclass(frozen=True, slots=True)
class Field(Generic[Item_contra]):
    """A column, with the function that makes its cell from an item such as a player."""

    key: str
    title: str
    cell: Callable[[Item_contra], Cell | Value]
    style: Style = "number"
    media: tuple[Medium, ...] = EVERYWHERE


@dataclass(frozen=True, slots=True)
class Table:
    """Rows under columns. Rows that come from an iterator are written as they come, and once.

    >>> table = Table([Column("Player", 6, "name"), Column("Points")], [("Ann", 1.5), ("=B", 0)])
    >>> print("".join(table.text()), end="")
    Player Points
    ─────────────
    Ann       1.5
    =B          0
    >>> list(table.csv(header=False))
    ['Ann,1.5\\r\\n', "'=B,0\\r\\n"]
    """

    columns: Sequence[Column]
    rows: Iterable[Row]
    #: In text, `prose` columns and any cells past the last column go under their row, this far in.
    indent: int = 4
    #: For a table that is one section of a report: its name in addresses and files, and its title.
    name: str = ""
    title: str = ""
    #: What it all comes to, said before the rows.
    lead: str = ""
    #: How to read it or, where it has no rows, why not.
    notes: Sequence[str] = ()
    #: Which of several tables of one name it is, as for an event's sections. From 1.
    number: int = 0
    #: HTML that stands above the rows, on a page.
    drawing: str = ""

    @classmethod
    def of(
        cls,
        title: str,
        items: Iterable[Item],
        fields: Sequence[Field[Item]],
        notes: Sequence[str] = (),
        if_empty: str = "None.",
        lead: str = "",
    ) -> Self:
        """Return a row for each item. Without items, *if_empty* is said in place of the notes."""
        columns = [Column(each.title, None, each.style, each.key, each.media) for each in fields]
        rows = [[field.cell(item) for field in fields] for item in items]
        notes = notes if rows else [if_empty] * bool(if_empty)
        return cls(columns, rows, title=title, lead=lead, notes=notes)

    def cells(self) -> list[list[Cell]]:
        return [list(map(as_cell, row)) for row in self.rows]

    @property
    def anchor(self) -> str:
        return f"{self.name}-{self.number}" if self.number else self.name

    @property
    def is_long(self) -> bool:
        return len(list(self.rows)) > MOST_ROWS_OF_HALF_A_PAGE

    def for_medium(self, medium: Medium) -> Self:
        """Return the columns that *medium* shows, and say there what overrides have affected."""
        rows = self.cells()
        # A spreadsheet's columns stay the same from event to event, even if empty.
        kept = [
            at
            for at, column in enumerate(self.columns)
            if medium in column.media
            and (medium == "csv" or column.style == "round" or any(row[at].text for row in rows))
        ]
        columns = [self.columns[at] for at in kept]
        rows = [[row[at] for at in kept] for row in rows]
        marked = [
            " ".join(
                column.key for column, cell in zip(columns, row, strict=True) if cell.is_overridden
            )
            for row in rows
        ]
        if medium == "csv":
            columns.append(Column("overridden"))
            rows = [[*row, plain(keys)] for row, keys in zip(rows, marked, strict=True)]
        notes = [*self.notes, OVERRIDE_NOTE] if any(marked) else self.notes
        return replace(self, columns=columns, rows=rows, notes=notes)

    def csv(self, *, header: bool = True) -> Iterator[str]:
        """Yield the lines of a CSV file that opens right in a spreadsheet."""
        # `writerow` returns what the file's `write` does, which here is the line itself.
        line = csv.writer(SimpleNamespace(write=str)).writerow
        if header:
            yield BYTE_ORDER_MARK + line(column.key or column.title for column in self.columns)
        for row in self.rows:
            yield line(map(_csv_value, row[: len(self.columns)]))

    def text(self) -> Iterator[str]:
        """Yield the header and each row, for a terminal. A table of prose alone is a list."""
        places = [at for at, column in enumerate(self.columns) if column.style != "prose"]
        rows: Iterable[list[str]] = (list(map(_text, row)) for row in self.rows)
        if not places:
            yield from (list_item(row[0]) for row in rows)
            return
        widths = {at: self.columns[at].width or 0 for at in places}
        if not all(widths.values()):
            rows = list(rows)
            widths = self._measured(places, rows)

        def line(row: Sequence[str]) -> str:
            fitted = (_fit(row[at], self.columns[at], widths[at]) for at in places if at < len(row))
            return " ".join(fitted).rstrip() + "\n"

        yield line([column.title for column in self.columns]) + "─" * _span(widths) + "\n"
        for row in rows:
            below = (text for at, text in enumerate(row) if at not in widths)
            yield line(row) + "".join(paragraph(text, self.indent) for text in below)

    def _measured(self, places: list[int], rows: list[list[str]]) -> dict[int, int]:
        """Return the widths that the cells need, with names cut until a terminal holds them."""
        rows = [[column.title for column in self.columns], *rows]
        widths = {
            at: self.columns[at].width or max(cell_len(row[at]) for row in rows) for at in places
        }
        names = [at for at in places if self.columns[at].style == "name"]
        for _ in range(_span(widths) - WIDTH if names else 0):
            widest = max(names, key=widths.__getitem__)
            if widths[widest] > LEAST_NAME_WIDTH:
                widths[widest] -= 1
        return widths


def _span(widths: dict[int, int]) -> int:
    return sum(widths.values()) + len(widths) - 1


def _text(cell: Cell | Value) -> str:
    cell = as_cell(cell)
    # In front, where the mark leaves the digits in line and is not cut off a long name.
    return OVERRIDE_MARK * cell.is_overridden + cell.text


def _fit(text: str, column: Column, width: int) -> str:
    text = printable(text)
    if column.style not in ("name", "text"):
        # A number that is cut would be another number.
        return text.rjust(width)
    if cell_len(text) > width:
        text = set_cell_size(text, width - 1) + "…"
    return set_cell_size(text, width)


def _csv_value(cell: Cell | Value) -> Value:
    """Keep text from being run as a formula, by the apostrophe that spreadsheets use for that."""
    value = cell.value if isinstance(cell, Cell) else cell
    if isinstance(value, str):
        return _FORMULA.sub("'", printable(value).strip())
    return round(value, CSV_DECIMALS) if isinstance(value, float) else value
