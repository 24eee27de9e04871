"""The sides of rated games, as rows of traits."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import chess
import numpy as np
from numpy.typing import NDArray

from ops.calibration.bands import Floats
from ops.calibration.rated_games import ratings_of, source_of
from plymill.model.errors import InputError
from plymill.model.game import Game
from plymill.model.replay import boards_of
from plymill.model.tags import SIDES
from plymill.scoring.rating.constants import depth_of
from plymill.scoring.rating.traits import Traits, levels, play_of

Numbers = NDArray[np.intp]

# A player with more games than this counts for less in each, or the fit learns one repertoire.
FULLY_COUNTED_GAMES = 8
# Fewer games in common than this would give a search an offset that is mostly noise.
LEAST_PAIRED_GAMES = 20


class Kind(NamedTuple):
    """What made a game's evaluations. Neither is known for those that came with it."""

    engine: str | None
    preset: str | None

    def __str__(self) -> str:
        return self.preset or "own evaluations"


class _Row(NamedTuple):
    play: Traits
    rating: int
    player: str
    source: str
    game: int
    kind: Kind
    depth: float


@dataclass(frozen=True, slots=True)
class Sides:
    """A row for each side of each analysis. White's rows are even, and Black's follow them."""

    typical: dict[str, float]
    #: A column for each trait, with the shift of the row's search taken out.
    levels: Floats
    rating: Floats
    weight: Floats
    player: Numbers
    source: Numbers
    game: Numbers
    #: Indexes the next three. The first has the most games.
    search: Numbers
    kinds: list[Kind]
    depths: list[float]
    #: How much higher each search puts each trait than the first does, in the same games.
    shifts: Floats


def sides_of(games: Iterable[Game]) -> Sides:
    rows = _rows(games)
    if len({row.source for row in rows}) < 2:
        raise InputError("The fit needs games with evaluations and ratings from two `Source` tags.")
    kinds = [kind for kind, _ in Counter(row.kind for row in rows).most_common()]
    search = np.array([kinds.index(row.kind) for row in rows])
    game = np.array([row.game for row in rows])
    player = np.unique([row.player for row in rows], return_inverse=True)[1]
    typical = _typical([row.play for row in rows])
    found = np.array([list(levels(row.play, typical).values()) for row in rows])
    side = 2 * game + np.arange(len(rows)) % 2
    shifts = np.array([_shift(found, side, search, each, kinds) for each in range(len(kinds))])
    share_of_side = 1 / np.bincount(side)[side]
    games_of_player = np.bincount(player, share_of_side)[player]
    return Sides(
        typical=typical,
        levels=found - shifts[search],
        rating=np.array([row.rating for row in rows], dtype=float),
        weight=share_of_side * np.minimum(1, np.sqrt(FULLY_COUNTED_GAMES / games_of_player)),
        player=player,
        source=np.unique([row.source for row in rows], return_inverse=True)[1],
        game=game,
        search=search,
        kinds=kinds,
        depths=[fmean(row.depth for row in rows if row.kind == kind) for kind in kinds],
        shifts=shifts,
    )


def _rows(games: Iterable[Game]) -> list[_Row]:
    rows = []
    numbers: dict[tuple[object, ...], int] = {}
    for game in games:
        if not ((analysis := game.analysis) and (ratings := ratings_of(game))):
            continue
        boards = boards_of(game)
        white, black = (play_of(game, analysis, boards, color) for color in chess.COLORS)
        if white and black:
            number = numbers.setdefault((ratings, *(ply.uci for ply in game.moves)), len(numbers))
            engine = analysis.engine
            kind = Kind(engine.name, engine.preset) if engine else Kind(None, None)
            for color, play, rating in zip(chess.COLORS, (white, black), ratings, strict=True):
                name = game.tags.get(SIDES[color], f"{number} {color}")
                rows.append(
                    _Row(play, rating, name, source_of(game), number, kind, depth_of(analysis))
                )
    return rows


def _typical(plays: list[Traits]) -> dict[str, float]:
    return {
        name: round(
            sum(play[name].total for play in plays)
            / (sum(play[name].weight for play in plays) or 1),
            4,
        )
        for name in plays[0]
    }


def _shift(found: Floats, side: Numbers, search: Numbers, which: int, kinds: list[Kind]) -> Floats:
    these, first = search == which, search == 0
    _, here, there = np.intersect1d(side[these], side[first], return_indices=True)
    if len(here) < 2 * LEAST_PAIRED_GAMES:
        raise InputError(
            f"At least {LEAST_PAIRED_GAMES} of the games with {kinds[which]} "
            f"must be among those with {kinds[0]}."
        )
    shift: Floats = (found[these][here] - found[first][there]).mean(axis=0)
    return shift
