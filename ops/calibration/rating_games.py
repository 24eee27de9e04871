"""Games between rated players, as the fits to ratings read them."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import chess
import numpy as np
import typer
from numpy.typing import NDArray
from rich import box
from rich.console import Console
from rich.table import Column, Table

from plymill.errors import PlymillError
from plymill.games.game import Game
from plymill.games.limits import Limits
from plymill.games.read import read_games
from plymill.record import RatingEstimate

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

BAND_EDGES = (1000, 1300, 1600, 1900, 2200, 2500)
ERROR_HEADS = ("Error", "Bias", "Interval holds")
SIDE_TAGS = {chess.WHITE: "White", chess.BLACK: "Black"}


def games_in(paths: Iterable[Path]) -> Iterator[Game]:
    for path in paths:
        with path.open("rb") as stream:
            yield from (game for game in read_games(stream, Limits()) if game.moves)


def rating_of(game: Game, color: chess.Color) -> int | None:
    text = game.tags.get(f"{SIDE_TAGS[color]}Elo", "")
    return (int(text) or None) if text.isdecimal() else None


def ratings_of(game: Game) -> tuple[int, int] | None:
    """Return White's and Black's rating, where both have one."""
    white, black = rating_of(game, chess.WHITE), rating_of(game, chess.BLACK)
    return (white, black) if white and black else None


def source_of(game: Game) -> str:
    return game.tags.get("Source", "?")


def evaluated_by(game: Game) -> str:
    engine = game.analysis.engine if game.analysis else None
    return f"{engine.name}, {engine.preset}" if engine else "the games' own evaluations"


def bands(
    values: NDArray[np.number], edges: Sequence[int] = BAND_EDGES
) -> Iterator[tuple[str, Mask]]:
    """Yield the name and the members of each band that has any, and then of all together."""
    for low, high in zip((0, *edges), (*edges, None), strict=True):
        members = (values >= low) & (values < (high or np.inf))
        if members.any():
            yield (f"{low}-{high - 1}" if high else f"{low}+"), members
    yield "All", np.ones(len(values), dtype=bool)


def errors(estimates: Sequence[RatingEstimate], ratings: Floats, among: Mask) -> list[str]:
    """Return how many are *among*, and then a cell for each of `ERROR_HEADS`."""
    value, low, high = np.array([(each.value, each.low, each.high) for each in estimates])[among].T
    true = ratings[among]
    return [
        f"{len(true):,}",
        f"{abs(value - true).mean():.0f}",
        f"{(value - true).mean():+.0f}",
        f"{((low <= true) & (true <= high)).mean():.0%}",
    ]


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
