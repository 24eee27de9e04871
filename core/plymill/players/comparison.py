"""A player's figures beside the norms, and whether chance alone could make the difference."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field

from plymill.model.record import Part
from plymill.players.facts import SideFacts
from plymill.players.measures import Measure, Unit
from plymill.players.norms import Norm

#: A figure needs this many games that bear on it.
ENOUGH_GAMES = 20
#: In standard errors. A profile has some 60 figures, so at 2 three would stand out by chance.
CLEAR = 2.5
#: The bell curve is no guide to an event that is neither seen nor expected this often.
ENOUGH_EVENTS = 5
#: A figure has a norm if this share of what it counts has one.
COVERED = 0.9
#: The standard error of a rating that is estimated from many games' play.
ESTIMATE_ERROR = 180

Standing = Literal["better", "worse", "higher", "lower", "usual", "few_games", "no_norm"]


class Figure(Part):
    key: str
    title: str
    unit: Unit
    value: float | None = Field(description="Null where no game bears on it.")
    norm: float | None = Field(description="What players of the same rating get in such games.")
    games: int = Field(description="How many games bear on it.")
    standing: Standing = Field(
        description="`usual` unless chance cannot explain the difference from the norm. "
        f"`few_games` under {ENOUGH_GAMES} games, where the figure shows nothing."
    )


@dataclass(frozen=True, slots=True)
class Played:
    """One of a player's games."""

    facts: SideFacts
    #: Among the games that were read, from 0.
    index: int
    #: On a server.
    id: str | None = None


@dataclass(frozen=True, slots=True)
class Rated(Played):
    #: Those of its `Setting`, unless the player's rating is unknown.
    terms: tuple[float, ...] | None = None

    @classmethod
    def at(cls, game: Played, estimate: float | None) -> Self:
        rating = game.facts.rating or estimate
        terms = game.facts.setting(rating).terms() if rating else None
        return cls(game.facts, game.index, game.id, terms)


@dataclass(frozen=True, slots=True)
class Deviation:
    #: The share that the norm expects.
    usual: float
    #: How far the player's share lies above that, as a logit, and its standard error.
    logit: float
    error: float
    #: How often the rarer outcome was seen or expected, whichever is more.
    events: float


@dataclass(frozen=True, slots=True)
class Comparison:
    measure: Measure
    games: int
    part: float
    whole: float
    deviation: Deviation | None

    @classmethod
    def of(cls, measure: Measure, games: Sequence[Rated], norm: Norm | None) -> Self:
        games = [game for game in games if measure.whole in game.facts.counts]
        part, whole = _sum(games, measure.key), _sum(games, measure.whole)
        covered = [game for game in games if norm and _has_norm(measure, game, norm)]
        is_covered = games and _sum(covered, measure.whole) >= COVERED * whole
        deviation = _deviation(measure, covered, norm) if norm and is_covered else None
        return cls(measure, len(games), part, whole, deviation)

    @property
    def standing(self) -> Standing:
        if self.games < ENOUGH_GAMES:
            return "few_games"
        if not (found := self.deviation):
            return "no_norm"
        if abs(found.logit) < CLEAR * found.error or found.events < ENOUGH_EVENTS:
            return "usual"
        if self.measure.is_more_better is None:
            return "higher" if found.logit > 0 else "lower"
        return "better" if (found.logit > 0) == self.measure.is_more_better else "worse"

    def figure(self) -> Figure:
        measure = self.measure
        return Figure(
            key=measure.key,
            title=measure.title,
            unit=measure.unit,
            value=round(measure.scale * self.part / self.whole, 2) if self.whole else None,
            norm=round(measure.scale * self.deviation.usual, 2) if self.deviation else None,
            games=self.games,
            standing=self.standing,
        )


def _sum(games: Sequence[Played], key: str) -> float:
    # Exact, so that the order of the games cannot matter.
    return math.fsum(game.facts.counts.get(key, 0) for game in games)


def _has_norm(measure: Measure, game: Rated, norm: Norm) -> bool:
    facts = game.facts
    if measure.key == "score" and facts.lead is None:
        return False
    if measure.section == "clock" and facts.speed not in ("blitz", "rapid"):
        return False
    return game.terms is not None and facts.search in norm.searches and not facts.chess960


def _deviation(measure: Measure, games: Sequence[Rated], norm: Norm) -> Deviation:
    expected, variances, doubts = [], [], []
    for game in games:
        facts = game.facts
        assert game.terms
        assert facts.search
        whole, share = facts.counts[measure.whole], norm.share(game.terms, facts.search)
        expected.append(whole * share)
        variances.append(whole * share * (1 - share))
        rating_doubt = 0 if facts.rating else norm.per_rating_point * ESTIMATE_ERROR
        doubts.append(math.hypot(norm.searches[facts.search].error, rating_doubt))
    part, whole = _sum(games, measure.key), _sum(games, measure.whole)
    usual, variance = math.fsum(expected), math.fsum(variances)
    # Half an event each way keeps the logit finite.
    odds = (part + 0.5) / (whole - part + 0.5) * (whole - usual + 0.5) / (usual + 0.5)
    return Deviation(
        usual=usual / whole,
        logit=math.log(odds),
        error=math.hypot(math.sqrt(norm.dispersion / variance), math.fsum(doubts) / len(games)),
        events=min(max(part, usual), whole - min(part, usual)),
    )
