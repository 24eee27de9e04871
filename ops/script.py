"""What the benchmarks and the fits share: reading games, printing tables, and ending cleanly."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table

from plymill.model.errors import PlymillError
from plymill.model.game import Game
from plymill.reading.limits import Limits
from plymill.reading.read import read_games


def games_in(paths: Iterable[Path]) -> Iterator[Game]:
    """Yield the games that can be read and have moves."""
    for path in paths:
        with path.open("rb") as stream:
            yield from (game for game in read_games(stream, Limits()) if game.moves)


def show(title: str, heads: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(*(Column(head, justify="right") for head in heads), box=box.MARKDOWN)
    for row in rows:
        table.add_row(*map(str, row))
    Console(width=100, markup=False, highlight=False).print(title, table)


def run(script: Callable[..., None]) -> None:
    try:
        typer.run(script)
    except PlymillError as error:
        sys.exit(str(error))
