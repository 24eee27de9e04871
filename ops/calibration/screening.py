"""Choose the screening baseline's games."""

from itertools import islice
from pathlib import Path

import chess.pgn
import typer

from ops.calibration import screening_games

app = typer.Typer(help=__doc__, add_completion=False, pretty_exceptions_enable=False)


@app.command()
def pick(events: list[Path], games: int = 1500) -> None:
    """Print the games to fit on, as PGN. Any number from the head is a fair spread."""
    for game in islice(screening_games.pick(events), games):
        print(game.accept(chess.pgn.StringExporter(comments=False, variations=False)), end="\n\n")


if __name__ == "__main__":
    app()
