"""What players of a rating usually do. `ops/calibration/norms/` fits it."""

import math
from functools import cache
from importlib.resources import files
from operator import mul
from typing import Literal, NamedTuple

from pydantic import BaseModel

from plymill.model.choices import PresetName
from plymill.model.record import Record
from plymill.players.measures import Section
from plymill.players.speed import Speed

#: The kinds of search that are told apart. `given` is evaluations that came with the game.
Search = Literal["shallow", "quick", "standard", "given"]

#: The norms were fitted at this depth, and nothing is known of a lesser one.
LEAST_DEPTH = 9
#: About what `quick` reaches.
QUICK_DEPTH = 12
MIDDLE_RATING = 1600
#: Few games lie beyond these, so the norms stop there.
LOWEST_RATING, HIGHEST_RATING = 800, 2600
WIDEST_LEAD = 500
RATING_STEP = 1000


def search_of(record: Record) -> Search | None:
    """Return the kind of search behind a record, unless it is too shallow to compare."""
    if record.engine is None:
        return "given"
    if record.engine.preset in (PresetName.STANDARD, PresetName.DEEP, PresetName.SCREENING):
        return "standard"
    if record.engine.preset == PresetName.QUICK:
        return "quick"
    depths = sorted(move.depth for move in record.moves if move.depth)
    usual = depths[len(depths) // 2] if depths else 0
    if usual < LEAST_DEPTH:
        return None
    return "quick" if usual >= QUICK_DEPTH else "shallow"


class Setting(NamedTuple):
    """What the norm for one game depends on."""

    #: On Lichess's scale.
    rating: float
    #: Over the opponent's rating.
    lead: float
    is_white: bool
    #: None where the rating is estimated from play, which already shows the effect of speed.
    speed: Speed | None
    has_increment: bool
    search: Search | None

    def terms(self) -> tuple[float, ...]:
        rating = max(LOWEST_RATING, min(HIGHEST_RATING, self.rating))
        return (
            1,
            (rating - MIDDLE_RATING) / RATING_STEP,
            max(-WIDEST_LEAD, min(WIDEST_LEAD, self.lead)) / RATING_STEP,
            self.is_white - 0.5,
            (self.speed == "rapid") - 0.5 if self.speed else 0,
            self.has_increment - 0.5 if self.speed else 0,
        )


class Shift(BaseModel):
    """What one kind of search adds to a norm's logit."""

    offset: float
    #: The standard error of the logit with that offset.
    error: float


class Norm(BaseModel):
    """A logistic regression for one measure."""

    #: One for each of `Setting.terms`.
    weights: list[float]
    #: A kind of search that is missing has no norm.
    searches: dict[Search, Shift]
    #: The variance from game to game, over that of a binomial count.
    dispersion: float

    @property
    def per_rating_point(self) -> float:
        return self.weights[1] / RATING_STEP

    def share(self, terms: tuple[float, ...], search: Search) -> float:
        return logistic(sum(map(mul, self.weights, terms), self.searches[search].offset))


def logistic(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


class Norms(BaseModel):
    games: int
    engines: list[str]
    #: How players of one rating differ in a kind of error: a standard deviation of the logit.
    spreads: dict[Section, float]
    measures: dict[str, Norm]


@cache
def fitted_norms() -> Norms:
    return Norms.model_validate_json((files("plymill.players") / "norms.json").read_bytes())
