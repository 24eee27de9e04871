"""Rated games, as rows of features."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import chess
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ops.calibration.bands import Floats, Mask
from ops.calibration.rated_games import ratings_of
from plymill.model.choices import RatingScale
from plymill.model.evaluation import Analysis, Evaluation
from plymill.model.game import Game
from plymill.model.replay import boards_of
from plymill.model.tags import SIDES
from plymill.ratings.fide import rating_today
from plymill.scoring.endings import with_outcome
from plymill.scoring.rating.constants import depth_of
from plymill.scoring.rating.habits import own_moves_of
from plymill.scoring.rating.marks import why_no_estimate
from plymill.scoring.rating.patterns import Patterns, patterns_of
from plymill.scoring.rating.traits import LEAST_MOVES, Traits, has_enough, levels, traits_of

Numbers = NDArray[np.intp]

# A player with more games than this counts for less in each, or the fit learns one repertoire.
FULLY_COUNTED_GAMES = 8
# A pattern in fewer games than this gets no weight.
LEAST_PATTERN_GAMES = 20


class Kind(NamedTuple):
    """What made a game's evaluations. None of it is known for those that came with it."""

    engine: str | None = None
    preset: str | None = None
    plan: int | None = None

    def __str__(self) -> str:
        return f"{self.preset}, plan {self.plan}, {self.engine}" if self.preset else "own"


class Sample(NamedTuple):
    scale: RatingScale
    #: Equal for one game under two searches.
    moves: str
    source: str
    #: Whether its source is one event, and not a collection.
    is_of_one_event: bool
    #: None for a game without evaluations, which still shows habits.
    kind: Kind | None
    depth: float
    #: These three are White's and Black's.
    ratings: tuple[float, ...]
    players: tuple[str, ...]
    traits: tuple[Traits, ...]
    #: The mean of both sides'.
    patterns: Patterns


def moves_of(game: Game) -> str:
    return "".join(move.uci for move in game.moves)


def samples_of(games: Iterable[Game], scale: RatingScale) -> Iterator[Sample]:
    for game in games:
        ratings = ratings_of(game)
        bare = Analysis((Evaluation(),) * (len(game.moves) + 1))
        analysis = game.analysis or bare
        if not ratings or len(game.moves) < 2 * LEAST_MOVES or why_no_estimate(game, analysis):
            continue
        boards, kind, engine = boards_of(game), None, analysis.engine
        if game.analysis:
            analysis = with_outcome(game, analysis, boards)
            kind = Kind(engine.name, engine.preset, engine.plan) if engine else Kind()
        sides = [own_moves_of(game, analysis, boards, color) for color in chess.COLORS]
        if kind and not all(map(has_enough, sides)):
            continue
        white, black = map(patterns_of, sides)
        moves = moves_of(game)
        yield Sample(
            scale=scale,
            moves=moves,
            source=game.tags.get("Source") or game.tags.get("Event", "?"),
            is_of_one_event="Source" not in game.tags,
            kind=kind,
            depth=depth_of(analysis),
            ratings=tuple(_as_today(rating, game, scale) for rating in ratings),
            players=tuple(
                game.tags.get(tag, "").strip("?") or tag + moves for tag in SIDES.values()
            ),
            traits=tuple(map(traits_of, sides)),
            patterns={
                name: (white.get(name, 0) + black.get(name, 0)) / 2 for name in white | black
            },
        )


def _as_today(rating: int, game: Game, scale: RatingScale) -> float:
    return rating_today(rating, game.tags.get("Date", "?")) if scale == RatingScale.FIDE else rating


@dataclass(frozen=True, slots=True)
class Rows:
    """A row for each game under each of its searches."""

    typical: dict[str, float]
    #: Of the columns of `features`: the traits, and then the patterns.
    names: list[str]
    #: The mean of both sides'.
    features: sparse.csr_array
    #: White's traits less Black's.
    differences: Floats
    #: These two have a column for White and one for Black.
    ratings: Floats
    players: Numbers
    weight: Floats
    scale: NDArray[np.str_]
    source: NDArray[np.str_]
    is_of_one_event: Mask
    game: Numbers
    depth: Floats
    #: Indexes `kinds`, the first of which has the most games. It is -1 without evaluations.
    search: Numbers
    kinds: list[Kind]

    @property
    def level(self) -> Floats:
        level: Floats = self.ratings.mean(axis=1)
        return level

    @property
    def gap(self) -> Floats:
        return self.ratings[:, 0] - self.ratings[:, 1]

    def evaluated(self, scale: RatingScale) -> Mask:
        among: Mask = (self.scale == scale.value) & (self.search >= 0)
        return among

    def once(self, among: Mask) -> Mask:
        """Return the first row of each game *among* these."""
        rows = np.flatnonzero(among)
        return np.isin(np.arange(len(among)), rows[np.unique(self.game[rows], True)[1]])


def rows_of(samples: Iterable[Sample]) -> Rows:
    distinct = {(each.moves, each.kind): each for each in samples}
    evaluated = {moves for moves, kind in distinct if kind}
    kept = [each for each in distinct.values() if each.kind or each.moves not in evaluated]
    kinds = [kind for kind, _ in Counter(each.kind for each in kept if each.kind).most_common()]
    typical = _typical([side for each in kept for side in each.traits])
    traits = np.array(
        [[[*levels(side, typical).values()] for side in each.traits] for each in kept]
    )
    names, patterns = _patterns(kept)
    game = _numbered([each.moves for each in kept])
    players = _numbered([(each.scale, name) for each in kept for name in each.players])
    share_of_game = 1 / np.bincount(game)[game]
    games_of_player = np.bincount(players, share_of_game.repeat(2))[players].reshape(-1, 2)
    return Rows(
        typical=typical,
        names=[*typical, *names],
        features=sparse.hstack([sparse.csr_array(traits.mean(axis=1)), patterns], format="csr"),
        differences=traits[:, 0] - traits[:, 1],
        ratings=np.array([each.ratings for each in kept], dtype=float),
        players=players.reshape(-1, 2),
        weight=share_of_game * np.sqrt(FULLY_COUNTED_GAMES / games_of_player).clip(max=1).mean(1),
        scale=np.array([each.scale.value for each in kept]),
        source=np.array([each.source for each in kept]),
        is_of_one_event=np.array([each.is_of_one_event for each in kept]),
        game=game,
        depth=np.array([each.depth for each in kept]),
        search=np.array([kinds.index(each.kind) if each.kind else -1 for each in kept]),
        kinds=kinds,
    )


def _numbered(keys: Sequence[object]) -> Numbers:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _typical(sides: Sequence[Traits]) -> dict[str, float]:
    sums = np.array([[*side.values()] for side in sides], dtype=float).sum(axis=0)
    return {
        name: round(total / (weight or 1), 4)
        for name, (total, weight) in zip(sides[0], sums, strict=True)
    }


def _patterns(samples: Sequence[Sample]) -> tuple[list[str], sparse.csr_array]:
    games = Counter(name for each in samples for name in each.patterns)
    names = sorted(games)
    columns = {name: column for column, name in enumerate(names)}
    matrix = sparse.csr_array(
        (
            [value for each in samples for value in each.patterns.values()],
            [columns[name] for each in samples for name in each.patterns],
            np.cumsum([0, *(len(each.patterns) for each in samples)]),
        )
    )
    common = [name for name in names if games[name] >= LEAST_PATTERN_GAMES]
    return common, matrix[:, [columns[name] for name in common]]
