"""The things most worth working on: where catching up with stronger players would gain most."""

import math
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Self

from pydantic import Field

from plymill.model.record import Part
from plymill.players.comparison import Comparison, Figure, Played
from plymill.players.facts import Position
from plymill.players.norms import Norms, logistic

FINDINGS = 3
EXAMPLES = 3
#: The players to catch up with are this many rating points stronger.
STEP_UP = 200
#: A fault must show in this many games.
LEAST_GAMES = 5


class Example(Position):
    index: int = Field(description="The game's place among those that were read, from 0.")
    game_id: str | None = Field(description="On a server.")
    url: str | None = Field(description="The position on Lichess, or the game on Chess.com.")
    opponent: str
    day: date | None
    chess960: bool

    @classmethod
    def of(cls, game: Played, key: str) -> Self:
        facts = game.facts
        position = facts.positions[facts.examples[key]]
        is_lichess = facts.address and "lichess.org" in facts.address
        side = "" if facts.is_white else "/black"
        return cls(
            **dict(position),
            index=game.index,
            game_id=game.id,
            url=f"{facts.address}{side}#{position.ply - 1}" if is_lichess else facts.address,
            opponent=facts.opponent,
            day=facts.day,
            chess960=facts.chess960,
        )


class Finding(Part):
    title: str
    figure: Figure
    target: float = Field(description=f"The figure of players rated {STEP_UP} points higher.")
    worth: float = Field(description="Roughly the points in 100 games that reaching it would save.")
    examples: tuple[Example, ...] = Field(description="The costliest cases, from different games.")


def findings(
    comparisons: Iterable[Comparison], games: Sequence[Played], norms: Norms
) -> list[Finding]:
    """Return up to three, the weightiest first. No position is shown twice."""
    weighed = [(found, each) for each in comparisons if (found := weigh(each, games, norms))]
    weighed.sort(key=lambda item: -item[0][0])
    chosen: list[Finding] = []
    shown: set[tuple[int, int]] = set()
    for (worth, target), comparison in weighed[:FINDINGS]:
        measure = comparison.measure
        examples = _examples(measure.key, games, shown)
        shown |= {(example.index, example.ply) for example in examples}
        assert measure.advice
        chosen.append(
            Finding(
                title=measure.advice,
                figure=comparison.figure(),
                target=round(measure.scale * target, 2),
                worth=round(worth, 1),
                examples=examples,
            )
        )
    return chosen


def weigh(
    comparison: Comparison, games: Sequence[Played], norms: Norms
) -> tuple[float, float] | None:
    """Return the points to be saved in 100 games and the share to aim at, if it is a finding."""
    measure, deviation = comparison.measure, comparison.deviation
    if not (measure.advice and deviation and comparison.standing in ("usual", "worse")):
        return None
    if sum(measure.key in game.facts.examples for game in games) < LEAST_GAMES:
        return None
    usual = math.log(deviation.usual / (1 - deviation.usual))
    # Few games are drawn towards the norm, so that a bad run is not taken for a weakness.
    spread = norms.spreads[measure.section]
    trust = spread**2 / (spread**2 + deviation.error**2)
    likely = logistic(usual + trust * deviation.logit)
    target = logistic(usual + STEP_UP * norms.measures[measure.key].per_rating_point)
    seen, sign = comparison.part / comparison.whole, -1 if measure.is_more_better else 1
    if min(sign * (likely - target), sign * (seen - target)) <= 0:
        return None
    cost = math.fsum(game.facts.costs.get(measure.key, 0) for game in games)
    failing = 1 - seen if measure.is_more_better else seen
    return 100 * cost / len(games) * sign * (likely - target) / failing, target


def _examples(
    key: str, games: Sequence[Played], shown: set[tuple[int, int]]
) -> tuple[Example, ...]:
    def rank(game: Played) -> tuple[bool, float, str]:
        ply = game.facts.examples[key]
        return (game.index, ply) in shown, -game.facts.positions[ply].loss, game.facts.digest

    ranked = sorted((game for game in games if key in game.facts.examples), key=rank)
    return tuple(Example.of(game, key) for game in ranked[:EXAMPLES])
