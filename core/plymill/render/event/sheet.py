"""A table, apart from the format that it is written in."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeVar

from plymill.events.report import EventGame, Player
from plymill.render.columns import figure
from plymill.render.spreadsheet import Cell as Value

Medium = Literal["terminal", "page", "csv"]
#: `name` and `prose` give way where room is short, and `main` is the figure that orders the table.
Style = Literal["name", "prose", "text", "number", "main", "round"]

EVERYWHERE: tuple[Medium, ...] = ("terminal", "page", "csv")
SHOWN: tuple[Medium, ...] = ("terminal", "page")
WIDE: tuple[Medium, ...] = ("page", "csv")
CSV_ONLY: tuple[Medium, ...] = ("csv",)

MOST_ROWS_OF_HALF_A_PAGE = 30
OVERRIDE_MARK = "†"
OVERRIDE_NOTE = f"{OVERRIDE_MARK} Affected by the organiser's overrides."

Item = TypeVar("Item")
Item_contra = TypeVar("Item_contra", contravariant=True)


class Cell(NamedTuple):
    #: For a spreadsheet, where `text` is for people.
    value: Value
    text: str
    is_overridden: bool = False
    #: What it may link to: a player's id, or a game's on a server.
    player_id: str | None = None
    game_id: str | None = None
    #: Where `text` tells of several games, each one's part of it and its id.
    games: tuple[tuple[str, str | None], ...] = ()


@dataclass(frozen=True, slots=True)
class Field(Generic[Item_contra]):
    key: str
    title: str
    cell: Callable[[Item_contra], Cell]
    style: Style = "number"
    media: tuple[Medium, ...] = EVERYWHERE


class Heading(NamedTuple):
    key: str
    title: str
    style: Style


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    title: str
    headings: list[Heading]
    rows: list[list[Cell]]
    #: How to read it or, where it has no rows, why not.
    notes: list[str]
    #: What it all comes to, said before the rows.
    lead: str = ""

    @property
    def is_long(self) -> bool:
        return len(self.rows) > MOST_ROWS_OF_HALF_A_PAGE


@dataclass(frozen=True, slots=True)
class Layout(Generic[Item]):
    title: str
    items: Iterable[Item]
    fields: Sequence[Field[Item]]
    notes: Sequence[str] = ()
    #: Said in place of the notes where there are no items.
    if_empty: str | None = "None."
    lead: str = ""

    def sheet(self, name: str, medium: Medium) -> Sheet:
        fields = [field for field in self.fields if medium in field.media]
        rows = [[field.cell(item) for field in fields] for item in self.items]
        # A spreadsheet's columns stay the same from event to event.
        kept = [
            place
            for place, field in enumerate(fields)
            if medium == "csv" or field.style == "round" or any(row[place].text for row in rows)
        ]
        if len(kept) < len(fields):
            fields, rows = [fields[at] for at in kept], [[row[at] for at in kept] for row in rows]
        notes = list(self.notes) if rows else list(filter(None, [self.if_empty]))
        if any(cell.is_overridden for row in rows for cell in row):
            notes.append(OVERRIDE_NOTE)
        headings = [Heading(field.key, field.title, field.style) for field in fields]
        return Sheet(name, self.title, headings, rows, notes, self.lead)


def plain(value: str | int | None, is_overridden: bool = False) -> Cell:
    return Cell(value, "" if value is None else str(value), is_overridden)


def decimal(value: float | None, decimals: int, is_overridden: bool = False) -> Cell:
    return Cell(value, "" if value is None else figure(value, decimals), is_overridden)


def signed(value: float | None, decimals: int, is_overridden: bool = False) -> Cell:
    text = "" if value is None else f"{value:{'+' if value else ''}.{decimals}f}"
    return Cell(value, text, is_overridden)


def halves(points: float) -> str:
    """Return a score as chess players write it.

    >>> halves(0.5), halves(1), halves(7.5)
    ('½', '1', '7½')
    """
    whole = int(points)
    return f"{whole or ''}½" if points != whole else str(whole)


def name_of(player: Player) -> Cell:
    return Cell(player.name, player.name, "name" in player.overridden, player_id=player.id)


def result_of(game: EventGame) -> Cell:
    text = game.result.replace("1/2", "½")
    return Cell(game.result, text, game.overridden, game_id=game.id)
