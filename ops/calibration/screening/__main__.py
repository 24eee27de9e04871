"""Choose the screening baseline's games, and measure a baseline. `plymill baseline` fits it."""

import random
from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Annotated

import chess.pgn
import typer

from ops.calibration.screening import trials
from ops.calibration.screening.engines import other_engine
from ops.calibration.screening.games import picked
from ops.calibration.screening.help import Help
from plymill.engine.locate import find_engine
from plymill.engine.slot import Slot
from plymill.events.screening.baseline import Baseline, read_baseline, shipped_baseline
from plymill.events.screening.field import Field, Player, field_of
from plymill.events.screening.measure import Performance
from plymill.events.screening.own_baseline import entrants_of
from plymill.model.record import Record
from plymill.planning.presets import to_depth
from plymill.ratings.fide import TimeControl
from plymill.settings import Settings, load

app = typer.Typer(help=__doc__, add_completion=False, pretty_exceptions_enable=False)


@app.command()
def pick(events: list[Path], games: int = 1500) -> None:
    """Print the games to fit on, as PGN. Any number from the head is a fair spread."""
    for game in islice(picked(events), games):
        print(game.accept(chess.pgn.StringExporter(comments=False, variations=False)), end="\n\n")


@app.command()
def engines(baseline: Path, own: Path, others: list[Path]) -> None:
    """Add other engines to a baseline, from their records of some of its own engine's games."""
    fitted, field = read_baseline(baseline.read_bytes()), _field(own)
    found = tuple(other_engine(fitted, field, _field(each)) for each in others)
    print(*found, sep="\n")
    baseline.write_text(fitted.model_copy(update={"other_engines": found}).as_text())


@app.command()
def measure(event: Path, engines: Path | None = None, baseline: Path | None = None) -> None:
    """Print calibration and power, from the records of an unseen event and of engine games."""
    field = _field(event)
    used, people = _baseline(baseline, field), [each for _, each in _people(field)]
    print(*trials.calibration(people, used), "", sep="\n")
    if engines:
        field = _field(engines)
        seats = [game for player in field.players for game in player.games]
        # No run may hold both sides of a game.
        seats.sort(key=lambda game: (game[0].color, game[0].record.index))
        runs, used = trials.planted([moves for _, moves in seats]), _baseline(baseline, field)
        print(*trials.power("Engine entered as", runs, used, len(people) + 1), sep="\n")


@app.command("help")
def partial_help(
    event: Path,
    helper: Annotated[str, typer.Argument(help="Another engine than the one that screens.")],
    depth: int = 14,
    share: float = 1 / 3,
    players: int = 30,
    highest_rating: int = 2200,
    baseline: Path | None = None,
) -> None:
    """Print the power against players who take a share of their moves from the helper."""
    field = _field(event)
    people = _people(field)
    eligible = [player for player, each in people if each.rating <= highest_rating]
    chosen = random.Random(0).sample(eligible, min(players, len(eligible)))
    with closing(_slot(helper)) as helping, closing(_slot(None)) as screening:
        aid = Help(helping, to_depth(depth), screening, share)
        groups: dict[object, Sequence[Performance]] = {
            "None": [each.performance for each in chosen if each.performance],
            f"{share:.0%} from {helping.identity.name}": list(map(aid.given_to, chosen)),
        }
    print(*trials.power("Help", groups, _baseline(baseline, field), len(people)), sep="\n")


def _slot(engine: str | None) -> Slot:
    found = find_engine(load(Settings, engine=engine))
    return Slot(found.path, found.identity)


def _field(records: Path) -> Field:
    # A run that is still going may have written half a line.
    *lines, _ = records.read_bytes().split(b"\n")
    read = (Record.model_validate_json(line) for line in lines)
    # Several runs' records may have been joined.
    numbered = (each.model_copy(update={"index": index}) for index, each in enumerate(read))
    return field_of(entrants_of(numbered), TimeControl.STANDARD)


def _people(field: Field) -> list[tuple[Player, Performance]]:
    people = [(each, each.performance) for each in field.players if each.performance]
    if found := [(each, performance) for each, performance in people if each.has_enough]:
        return found
    raise typer.BadParameter("No rated player has enough moves.")


def _baseline(path: Path | None, field: Field) -> Baseline:
    offered = read_baseline(path.read_bytes()) if path else shipped_baseline()
    if used := field.conditions and offered.under(field.conditions):
        return used
    raise typer.BadParameter("The games were not searched as the baseline's were.")


if __name__ == "__main__":
    app()
