"""Usage by day, as a table, and an allowance in words."""

from collections.abc import Iterator, Mapping

from plymill.model.text import counted
from plymill.model.usage import Allowance, Amounts, Usage
from plymill.render.table import Cell, Column, Row, Table

_AMOUNTS = {
    "games_sent": "Games sent",
    "games": "Analysed",
    "positions": "Positions",
    "nodes": "Nodes",
}
_COLUMNS = [
    Column("Day", style="text", key="day"),
    *(Column(title, key=key) for key, title in _AMOUNTS.items()),
]


def days_table(usage: Usage) -> Table:
    return Table(_COLUMNS, [[str(each.day), *_cells(each)] for each in usage.days], title="Usage")


def usage_text(by_owner: Mapping[str, Usage]) -> Iterator[str]:
    for name, usage in by_owner.items():
        rows: list[Row] = [*days_table(usage).rows, ["In all", *_cells(usage)]]
        title = f"{name}, {usage.since} to {usage.until}"
        notes = [allowance_words(usage.allowance, usage.games_left_today)]
        yield from Table(_COLUMNS, rows, title=title, notes=notes).text()


def usage_csv(by_owner: Mapping[str, Usage]) -> Iterator[str]:
    rows = [[name, *row] for name, usage in by_owner.items() for row in days_table(usage).rows]
    return Table([Column("owner", style="text"), *_COLUMNS], rows).csv()


def _cells(amounts: Amounts) -> list[Cell]:
    return [Cell(value := getattr(amounts, key), f"{value:,}") for key in _AMOUNTS]


def allowance_words(allowance: Allowance, games_left: int | None = None) -> str:
    """Say what an owner may use.

    >>> allowance_words(Allowance(share=2, games_per_day=1000), games_left=40)
    'A share of 2; 1,000 games a day, with 40 left today; no rate limit.'
    """
    games, requests = allowance.games_per_day, allowance.requests_per_minute
    quota = "no daily quota" if games is None else f"{counted(games, 'game')} a day"
    left = "" if games_left is None else f", with {games_left:,} left today"
    rate = "no rate limit" if requests is None else f"{counted(requests, 'request')} a minute"
    return f"A share of {allowance.share:g}; {quota}{left}; {rate}."
