"""Which of an event's tables share a tab, and cutting a long one into pages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from pydantic import Field

from plymill.cluster.ledger.summaries import folded, search_words
from plymill.events.choices import TableName
from plymill.events.report import EventReport
from plymill.render.event.tables import sheet_of, usual_tables
from plymill.render.table import Table
from plymill_api.pages.rendering import PageQuery

PAGE_ROWS = 200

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


class Paging(PageQuery):
    page: int = Field(1, ge=1)


class ReportQuery(Paging):
    tab: Tab | None = None
    find: str = Field("", max_length=100)
    round: int | None = None


@dataclass(frozen=True, slots=True)
class TablePage:
    table: Table
    #: The rows on all pages.
    count: int
    number: int
    pages: int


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


def first_table(report: EventReport, tab: Tab, query: ReportQuery) -> TablePage:
    """Return a page of those rows of the tab's first table that the query asks for."""
    words = search_words(query.find)
    if tab == "games":
        # Laying out thousands of games takes long, so they are chosen first.
        games = [
            game
            for game in report.games
            if query.round in (None, game.round) and _match(words, (game.white, game.black))
        ]
        shown, number, pages = paged(games, query.page, PAGE_ROWS)
        table = sheet_of(report.model_copy(update={"games": shown}), TableName.GAMES)
        return TablePage(table, len(games), number, pages)
    table = sheet_of(report, TABS[tab][0])
    named = [at for at, column in enumerate(table.columns) if column.style == "name"]
    found = [row for row in table.cells() if _match(words, (row[at].text for at in named))]
    rows, number, pages = paged(found, query.page, PAGE_ROWS)
    notes = ["No name matches."] if table.rows and not found else table.notes
    return TablePage(replace(table, rows=rows, notes=notes), len(found), number, pages)


def _match(words: Sequence[str], names: Iterable[str | None]) -> bool:
    text = folded(" ".join(filter(None, names))) if words else ""
    return all(word in text for word in words)
