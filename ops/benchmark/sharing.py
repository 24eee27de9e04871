"""How much of an event's first pass is shared: `python -m ops.benchmark.sharing FILE.pgn`.

Equal work has equal unit keys, so this needs no engine.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from ops.script import games_in, run
from plymill.model.errors import InputError
from plymill.model.game import Game
from plymill.planning.planner import Plan
from plymill.planning.presets import PRESETS, Preset
from plymill.planning.unit import EngineId

ANY_ENGINE = EngineId("any", None)


@dataclass(frozen=True, slots=True)
class Sharing:
    positions: int
    #: Those that a cache leaves to the engine.
    searched: int
    #: The least there could be, were every position a unit of its own.
    distinct: int


def first_pass(games: Iterable[Game], preset: Preset) -> Sharing:
    units = [each.unit for game in games for each in Plan(game, preset).next_pass()]
    return Sharing(
        positions=sum(len(unit.searches) for unit in units),
        searched=sum({unit.key(ANY_ENGINE): len(unit.searches) for unit in units}.values()),
        distinct=len({search for unit in units for search in unit.searches}),
    )


def report(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Say how many positions of each preset's first pass need no search of their own."""
    games = list(games_in([file]))
    for name, preset in PRESETS.items():
        share = first_pass(games, preset)
        if not share.positions:
            raise InputError(f"{file} has no position to search.")
        print(
            f"{name:9} {len(games):,} games, {share.positions:,} positions, {share.searched:,} "
            f"searched: {1 - share.searched / share.positions:.1%} saved, "
            f"of {1 - share.distinct / share.positions:.1%} that repeat"
        )


if __name__ == "__main__":
    run(report)
