"""Which of an event's tables share a tab, and cutting a long one into pages."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypeVar

from plymill.events.choices import TableName
from plymill.events.report import EventReport
from plymill.ledger.browsing import folded, search_words
from plymill.render.event.sheet import Sheet
from plymill.render.event.tables import usual_tables

Tab = Literal[
    "standings", "teams", "crosstable", "ratings", "play", "games", "faults", "assumptions"
]
Item = TypeVar("Item")

#: The first table of each is the one that is paged and searched.
TABS: dict[Tab, tuple[TableName, ...]] = {
    "teams": (TableName.TEAMS,),
    "standings": (TableName.STANDINGS,),
    "crosstable": (TableName.CROSSTABLE,),
    "ratings": (TableName.RATINGS,),
    "play": (TableName.PLAY, TableName.BEST_GAMES, TableName.BRILLIANT_MOVES),
    "games": (TableName.GAMES,),
    "faults": (TableName.FAULTS,),
    "assumptions": (TableName.ASSUMPTIONS,),
}


def tabs_of(report: EventReport) -> list[Tab]:
    shown = {*usual_tables(report, "page"), TableName.GAMES}
    return [tab for tab, names in TABS.items() if names[0] in shown]


def paged(items: Sequence[Item], page: int, size: int) -> tuple[Sequence[Item], int, int]:
    """Return a page's items, its number and that of the last page.

    >>> paged("abcde", 9, 2)
    ('e', 3, 3)
    """
    pages = max(1, -(-len(items) // size))
    page = min(page, pages)
    return items[(page - 1) * size : page * size], page, pages


def matching(sheet: Sheet, text: str) -> Sheet:
    """Keep the rows that have each word of *text* in a name."""
    if not (words := search_words(text)):
        return sheet
    named = [at for at, heading in enumerate(sheet.headings) if heading.style == "name"]
    names = (folded(" ".join(row[at].text for at in named)) for row in sheet.rows)
    rows = [
        row
        for row, name in zip(sheet.rows, names, strict=True)
        if all(word in name for word in words)
    ]
    return replace(sheet, rows=rows, notes=sheet.notes if rows else ["No name matches."])
