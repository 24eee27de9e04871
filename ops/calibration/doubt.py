"""The planner's rule of doubt: `python -m ops.calibration.doubt RECORDS REFERENCE`.

RECORDS are of a first pass alone. REFERENCE has the same games with much deeper evaluations.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from scipy.optimize import minimize

from ops.calibration.bands import Floats
from ops.script import games_in, run, show
from plymill.model.errors import InputError
from plymill.model.evaluation import Line
from plymill.model.game import Game
from plymill.planning.doubt import SIGNS, Fit, signs_of_doubt
from plymill.planning.knowledge import Knowledge
from plymill.planning.timeline import timeline_of
from plymill.planning.unit import Found
from plymill.scoring.chances import CENTIPAWN_CAP, LOGIT_PER_CENTIPAWN, capped_centipawns

POINTS_PER_GRADE, WORST_GRADE = 5, 3
# In points of winning chance. A few errors beyond this would otherwise be the whole fit.
ERROR_CAP = 20
QUANTILES = (0, 0.15, 0.3, 0.45, 0.6, 0.7, 0.8, 0.9, 0.97, 1)
FOLDS = 5
SHARES = (0.1, 0.2, 0.3, 0.5)
_MATE = 3000


def known_of(game: Game) -> Knowledge:
    assert game.analysis
    known = Knowledge(timeline_of(game))
    for ply, each in enumerate(game.analysis.positions):
        if each.score:
            known.found[ply] = Found((Line(each.score, each.line),), each.depth or 0, nodes=0)
        if ply < len(game.moves) and each.best == game.moves[ply].uci:
            known.best.add(ply)
    return known


def _moves(game: Game, deep: Game) -> Iterator[Sequence[float]]:
    """Yield each move's signs, then the mover's leads before and after it in both searches."""
    assert deep.analysis
    known = known_of(game)
    own, theirs = known.scores(), [each.score for each in deep.analysis.positions]
    for ply, signs in enumerate(signs_of_doubt(known)):
        ends = [each for each in (*own[ply : ply + 2], *theirs[ply : ply + 2]) if each]
        if len(ends) == 4:
            side = 1 if known.timeline.positions[ply].turn else -1
            yield *signs, *(side * capped_centipawns(each, _MATE) for each in ends)


def _losses(leads: Floats) -> Floats:
    chances = 100 / (1 + np.exp(-LOGIT_PER_CENTIPAWN * leads.clip(-CENTIPAWN_CAP, CENTIPAWN_CAP)))
    losses: Floats = np.maximum(0, chances[:, 0] - chances[:, 1])
    return losses


def faults_of(own: Floats, deep: Floats, is_best: Floats) -> tuple[Floats, Floats]:
    """Return each move's squared error of the loss, and whether its verdict is wrong."""
    # Engines of another era have another scale of centipawns.
    sizes, deep_sizes = (np.quantile(abs(each), QUANTILES) for each in (own, deep))
    stretched = np.sign(own) * np.interp(abs(own), sizes, deep_sizes)
    loss, true = (1 - is_best) * _losses(stretched), _losses(deep)
    grade, true_grade = (np.minimum(WORST_GRADE, each // POINTS_PER_GRADE) for each in (loss, true))
    return np.minimum(abs(loss - true), ERROR_CAP) ** 2, 1.0 * (grade != true_grade)


def fit(signs: Floats, faults: Floats) -> Floats:
    """Return the weights of a Poisson regression."""

    def deviance(weights: Floats) -> tuple[float, Floats]:
        logs = signs @ weights
        return (np.exp(logs) - faults * logs).mean(), (np.exp(logs) - faults) @ signs / len(signs)

    return np.asarray(minimize(deviance, np.zeros(signs.shape[1]), jac=True).x)


def calibrate(
    records: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    reference: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    output: Annotated[Path | None, typer.Option("-o", help="Where to write the fit.")] = None,
) -> None:
    """Fit doubt to wrong verdicts and errors of the loss, which count alike."""

    def moves_of(game: Game) -> tuple[str, ...]:
        return tuple(move.uci for move in game.moves)

    deep = {moves_of(game): game for game in games_in([reference]) if game.analysis}
    games = [game for game in games_in([records]) if game.analysis and moves_of(game) in deep]
    if not (games and games[0].analysis and (search := games[0].analysis.engine)):
        raise InputError("Give plymill's records of games that the reference has evaluations for.")
    rows = np.array([move for game in games for move in _moves(game, deep[moves_of(game)])])
    signs = rows[:, :-4]
    errors, wrong = faults_of(rows[:, -4:-2], rows[:, -2:], signs[:, SIGNS.index("is_best")])
    faults = (errors / errors.mean() + wrong / wrong.mean()) / 2

    folds, doubt = np.arange(len(rows)) * FOLDS // len(rows), np.zeros(len(rows))
    for fold in range(FOLDS):
        doubt[folds == fold] = signs[folds == fold] @ fit(
            signs[folds != fold], faults[folds != fold]
        )
    tops = {share: np.argsort(-doubt)[: int(share * len(rows))] for share in SHARES}
    show(
        f"What the most doubted moves hold, in {len(games):,} games outside each fit",
        ("Moves", "Squared error", "Wrong verdicts"),
        (
            (f"{share:.0%}", *(f"{each[top].sum() / each.sum():.0%}" for each in (errors, wrong)))
            for share, top in tops.items()
        ),
    )
    weights = dict(zip(SIGNS, fit(signs, faults).round(3), strict=True))
    found = Fit(engine=search.name, preset=search.preset, games=len(games), weights=weights)
    print(found)
    if output:
        output.write_text(found.model_dump_json(indent=2) + "\n")


if __name__ == "__main__":
    run(calibrate)
