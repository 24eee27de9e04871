"""The constants of `review`'s accuracy: `python -m ops.calibration.accuracy REVIEWED [RECORDS]`.

Without records it writes the reviewed games as PGN, for `plymill analyse` to make them from.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import chess
import numpy as np
import typer
from pydantic import BaseModel, ValidationError
from scipy.optimize import least_squares

from ops.calibration.bands import Floats, bands
from ops.script import games_in, run, show
from plymill.model.choices import ModelName
from plymill.model.errors import InputError
from plymill.model.evaluation import Provenance
from plymill.model.game import Game
from plymill.model.replay import boards_of
from plymill.scoring.accuracy import PERFECT, Constants, Fit
from plymill.scoring.score import score
from plymill.scoring.turn import Turn, turns_of

VERSION = 3
#: Each constant's first guess, least and greatest value.
RANGES = {
    "turning_weight": (1.8, 0.5, 5.0),
    "won_weight": (1.1, 0.1, 3.0),
    "decided_weight": (0.3, 0.0, 3.0),
    "mate_step": (12.0, 0.0, 100.0),
    "decay": (0.006, 0.001, 0.05),
    "cushion": (50.0, 1.0, 500.0),
    "length_power": (0.05, -0.5, 0.5),
}
SIGNIFICANT_DIGITS = 4
BAND_EDGES = (1000, 1200, 1600, 2400, 2900)


class Player(BaseModel):
    rating: int
    accuracy: float


class Reviewed(BaseModel):
    """A line of the file: a game, with the accuracies that Chess.com gave it."""

    id: str
    source: int | str
    white: Player
    black: Player
    result: str
    moves: str


@dataclass(frozen=True, slots=True)
class Sample:
    """One side of a game."""

    source: str
    player: Player
    #: None for a Book move.
    turns: list[Turn | None]

    def error(self, constants: Constants) -> float:
        moves = [constants.of_move(turn) if turn else PERFECT for turn in self.turns]
        return (constants.of_game(moves) or PERFECT) - self.player.accuracy


def samples_of(game: Game, reviewed: Reviewed) -> Iterator[Sample]:
    assert game.analysis
    moves = score(game, game.analysis, 0, ModelName.REVIEW).moves
    turns = list(filter(None, turns_of(game, game.analysis, boards_of(game))))
    for side, player in zip(chess.COLORS, (reviewed.white, reviewed.black), strict=True):
        own = [turn for turn in turns if turn.mover == side and not turn.is_forced]
        counted = [None if moves[turn.ply - 1].label == "book" else turn for turn in own]
        yield Sample(str(reviewed.source), player, counted)


def errors_of(samples: Sequence[Sample], constants: Constants) -> Floats:
    return np.array([sample.error(constants) for sample in samples])


def fit(samples: Sequence[Sample]) -> Constants:
    """Return the constants with the least absolute error, near enough."""
    first, least, greatest = zip(*RANGES.values(), strict=True)
    found = least_squares(
        lambda values: errors_of(samples, Constants(**dict(zip(RANGES, values, strict=True)))),
        first,
        bounds=(least, greatest),
        x_scale=first,
        loss="soft_l1",
    )
    rounded = (float(f"{value:.{SIGNIFICANT_DIGITS}g}") for value in found.x)
    return Constants(**dict(zip(RANGES, rounded, strict=True)))


def errors_on_unseen_sources(samples: Sequence[Sample]) -> Floats:
    sources = np.array([sample.source for sample in samples])
    if len(set(sources)) < 2:
        raise InputError("Cross-validation needs games of two sources.")
    errors = np.zeros(len(samples))
    for source in set(sources):
        others = fit([sample for sample in samples if sample.source != source])
        errors[sources == source] = errors_of(samples, others)[sources == source]
    return errors


def _report(samples: Sequence[Sample], constants: Constants) -> None:
    def cells(errors: Floats) -> tuple[str, str]:
        return f"{abs(errors).mean():.2f}", f"{errors.mean():+.2f}"

    seen, unseen = errors_of(samples, constants), errors_on_unseen_sources(samples)
    ratings = np.array([sample.player.rating for sample in samples])
    show(
        "Mean absolute error and bias against Chess.com",
        ("Rating", "Sides", "Error", "Bias", "Error, source unseen", "Bias, source unseen"),
        (
            (name, band.sum(), *cells(seen[band]), *cells(unseen[band]))
            for name, band in bands(ratings, BAND_EDGES)
        ),
    )


def _read(path: Path, hold_out: int | None) -> list[Reviewed]:
    lines = [line for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    try:
        games = [Reviewed.model_validate_json(line) for line in lines]
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path} has a line that is no reviewed game: {first['msg']}.") from None
    return [game for number, game in enumerate(games) if not hold_out or number % hold_out]


def _search_of(games: Sequence[Game]) -> Provenance:
    engines = [game.analysis.engine for game in games if game.analysis and game.analysis.engine]
    searches = {(each.name, each.network, each.preset, each.plan) for each in engines}
    if len(searches) != 1 or len(engines) < len(games):
        raise InputError("The records must be of these games, and all from one engine and preset.")
    return engines[0]


def calibrate(
    reviewed: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    records: Annotated[Path | None, typer.Argument(exists=True, dir_okay=False)] = None,
    hold_out: Annotated[
        int | None, typer.Option(min=2, metavar="N", help="Leave out games 0, N, 2N and so on.")
    ] = None,
    output: Annotated[Path | None, typer.Option("-o", help="Where to write the fit.")] = None,
) -> None:
    """Fit accuracy to Chess.com's, and give the errors by rating."""
    known = _read(reviewed, hold_out)
    if records is None:
        # So that any number of games from the head is a fair sample.
        random.Random(1).shuffle(known)
        for each in known:
            print(f'[GameId "{each.id}"]\n[Result "{each.result}"]\n\n{each.moves} {each.result}\n')
        return
    by_id = {each.id: each for each in known}
    games = [game for game in games_in([records]) if game.tags.get("GameId") in by_id]
    search = _search_of(games)
    samples = [each for game in games for each in samples_of(game, by_id[game.tags["GameId"]])]
    found = Fit(
        version=VERSION,
        engine=search.name,
        network=search.network,
        preset=search.preset,
        plan=search.plan,
        games=len(games),
        constants=fit(samples),
    )
    _report(samples, found.constants)
    print(found)
    if output:
        output.write_text(found.model_dump_json(indent=2) + "\n")


if __name__ == "__main__":
    run(calibrate)
