"""Verdict quality against CPU time: `python -m ops.benchmark.verdicts FILE.pgn`."""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import chess
import chess.pgn
import typer

from ops.benchmark.chart import Row, draw
from ops.benchmark.contenders import Bench, family_of
from ops.benchmark.grading import grade
from ops.script import run, show
from plymill.engine.cpus import place
from plymill.engine.locate import find_engine
from plymill.model.errors import InputError
from plymill.settings import Settings, load

CONTENDERS = "quick,standard,loop-14,loop-16,loop-18,fishnet-300000,fishnet-1000000"
# Shorter games are all opening.
LEAST_PLIES = 20
HEADS = ("Contender", "CPU s", "Wall s", "Nodes a ply", "Verdicts that differ", "Loss error")


def benchmark(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="Any PGN.")],
    games: Annotated[int, typer.Option(min=1, help="How many, from the file's start.")] = 20,
    contenders: Annotated[
        str, typer.Option(help="Presets, depth-N, loop-DEPTH, fishnet-NODES, with commas.")
    ] = CONTENDERS,
    reference_nodes: Annotated[int, typer.Option(min=1, help="For each position.")] = 1_000_000,
    folder: Annotated[
        Path | None,
        typer.Option(help="Keeps the reference and the baselines' runs; else the data folder."),
    ] = None,
    retime: Annotated[bool, typer.Option(help="Run the baselines again.")] = False,
    chart: Annotated[Path, typer.Option(dir_okay=False)] = Path("verdicts.svg"),
    jobs: Annotated[int | None, typer.Option(min=1, help="Engines; else one a core.")] = None,
    engine: Annotated[str | None, typer.Option(help="Else the one that plymill uses.")] = None,
) -> None:
    """Measure plymill, a python-chess loop and fishnet's schedule against a deep search."""
    names = [name.strip() for name in contenders.split(",")]
    for name in names:
        family_of(name)
    if not chart.parent.is_dir():
        raise InputError(f"There is no folder {chart.parent} for the chart.")
    boards = list(islice(sound_games(file), games))
    if not boards:
        raise InputError(f"{file} has no sound game of {LEAST_PLIES} plies or more.")
    settings = load(Settings, engine=engine)
    folder = folder or settings.data_file("benchmark")
    bench = Bench(boards, find_engine(settings), place(jobs).slots, folder)

    print(f"The reference, kept in {folder}", file=sys.stderr)
    reference = bench.reference(reference_nodes)
    rows = []
    for name in names:
        print(name, file=sys.stderr)
        timed = bench.run(name, retime=retime)
        rows.append(Row(name, timed, grade(boards, timed.games, reference)))

    title = (
        f"{bench.engine.identity.name}, {len(boards)} games, {rows[0].quality.verdicts:,} "
        f"verdicts, against {reference_nodes:,} nodes a position"
    )
    plies = sum(len(board.move_stack) for board in boards)
    show(title, HEADS, (_cells(row, plies) for row in rows))
    draw(rows, title, chart)


def sound_games(file: Path) -> Iterator[chess.Board]:
    """Yield each game's last position, which holds its moves."""
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        while game := chess.pgn.read_game(text):
            if game.errors:
                continue
            board = game.end().board()
            is_chess = board.uci_variant == "chess" and board.root().is_valid()
            if is_chess and len(board.move_stack) >= LEAST_PLIES and all(board.move_stack):
                yield board


def _cells(row: Row, plies: int) -> list[object]:
    return [
        row.name,
        f"{row.timed.cpu_seconds:.1f}",
        f"{row.timed.wall_seconds:.1f}",
        f"{sum(game.nodes for game in row.timed.games) // plies:,}",
        row.quality.differing,
        f"{row.quality.loss_error:.3f}",
    ]


if __name__ == "__main__":
    run(benchmark)
