"""Fit the norms, and try the advice: `python -m ops.calibration.norms FILES… -o norms.json`."""

import random
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from ops.calibration.norms.fit import BASE, fit_norms
from ops.calibration.norms.sides import Sample, by_player, samples_in
from ops.script import run, show
from plymill.players.comparison import Played
from plymill.players.measures import MEASURES
from plymill.players.norms import Norms, Search, Setting
from plymill.players.profile import profile_of

SHOWN_RATINGS = (1000, 1600, 2200)
SEARCHES: tuple[Search, ...] = ("quick", "standard", "given")
TRIAL_GAMES = 100
SPLITS = 40


def show_norms(norms: Norms) -> None:
    rows = []
    for key, norm in norms.measures.items():
        settings = (Setting(rating, 0, True, None, False, BASE) for rating in SHOWN_RATINGS)
        values = (MEASURES[key].scale * norm.share(each.terms(), BASE) for each in settings)
        shifts = (norm.searches.get(search) for search in SEARCHES)
        offsets = (f"{shift.offset:+.2f}" if shift else "" for shift in shifts)
        rows.append((key, *(f"{value:.2f}" for value in values), *offsets))
    title = f"White's norms from {norms.games} games, and each search's offset as a logit"
    show(title, ("Measure", *map(str, SHOWN_RATINGS), *SEARCHES), rows)


def advice(games: Sequence[Played], norms: Norms) -> list[str]:
    return [finding.figure.key for finding in profile_of("", games, norms).advice]


def show_trials(samples: Sequence[Sample]) -> None:
    """Compare the advice from halves of one player's games, and from different players'."""
    players = by_player((each for each in samples if each.facts.search == BASE), TRIAL_GAMES)
    halves, rows = {}, []
    for player, games in players.items():
        norms = fit_norms([each for each in samples if each.player != player])
        shuffled = (random.Random(seed).sample(games, len(games)) for seed in range(SPLITS))
        halves[player] = [(advice(own[::2], norms), advice(own[1::2], norms)) for own in shuffled]
        shared = [len(set(one) & set(other)) for one, other in halves[player]]
        most = fmean(count >= 2 for count in shared)
        whole = " ".join(advice(games, norms))
        rows.append((player, len(games), whole, f"{fmean(shared):.1f}", f"{most:.0%}"))
    heads = ("Player", "Games", "Advice", "Shared by halves", "Two or more")
    show(f"{SPLITS} random splits, with the player left out of the fit", heads, rows)
    pairs = []
    for one, other in combinations(players, 2):
        splits = zip(halves[one], halves[other], strict=True)
        shared = [len(set(first) & set(second)) for (first, _), (second, _) in splits]
        pairs.append((one, other, f"{fmean(shared):.1f}"))
    show("Halves of different players' games", ("Player", "Player", "Shared"), pairs)


def calibrate(
    files: Annotated[
        list[Path], typer.Argument(exists=True, dir_okay=False, help="Games with evaluations.")
    ],
    output: Annotated[Path | None, typer.Option("-o", help="Where to write the norms.")] = None,
) -> None:
    """Fit to the games searched at depth 9. The same games under other searches give offsets."""
    samples = list(samples_in(files))
    norms = fit_norms(samples)
    if output:
        output.write_text(norms.model_dump_json(indent=1) + "\n")
    show_norms(norms)
    show("How players of one rating differ", ("Section", "Logit"), norms.spreads.items())
    show_trials(samples)


if __name__ == "__main__":
    run(calibrate)
