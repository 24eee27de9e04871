"""A baseline: what each rating does under given conditions, and how well that is known."""

import hashlib
import json
from collections.abc import Collection, Mapping
from functools import cache
from importlib.resources import files
from statistics import mode
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, model_validator

from plymill.events.screening.glance import GLANCE_TERMS
from plymill.events.screening.moves import FEATURES
from plymill.events.screening.report import Conditions, Sample, Venue
from plymill.model.choices import RatingScale
from plymill.model.errors import InputError, LimitError
from plymill.model.record import Part, Record, is_empty, is_none
from plymill.planning.presets import Preset, preset_named
from plymill.players.speed import speed_of
from plymill.ratings.fide import TimeControl
from plymill.scoring.rating.scale import has_fide_id, online_scale

#: A baseline of method 1 is one of method 2 without the glance, hard finds and other engines.
METHOD = 2
#: All that a baseline has if its search lists no candidate moves.
BASIC_TERMS = ("constant", "rating", "rating_gap", *FEATURES)
TERMS = (*BASIC_TERMS, "mastery", *GLANCE_TERMS)
_TERM_COUNTS = len(BASIC_TERMS), len(TERMS)
MAX_BASELINE_BYTES = 500_000
# Fitted constants are below 5. This bound keeps those of an edited file from overflowing.
_Constant = Annotated[float, Field(ge=-100, le=100)]
MeasureName = Literal["match", "loss", "find"]


class Spread(Part):
    move: float = Field(ge=0.001, le=100, description="A move's variance, over a coin toss's.")
    game: float = Field(ge=1, le=100, description="A game's, over that of independent moves.")
    player: float = Field(ge=0, le=100, description="Of players about their rating, in logits.")


class Measure(Part):
    """The model of the move match, the loss or the hard finds."""

    weights: dict[str, _Constant]
    spread: Spread
    covariance: tuple[tuple[_Constant, ...], ...] = Field(description="Of the weights.")

    @model_validator(mode="after")
    def _has_every_term(self) -> Self:
        sizes = {len(self.covariance), *map(len, self.covariance)}
        count = len(self.weights)
        if count not in _TERM_COUNTS or set(self.weights) != set(TERMS[:count]) or sizes != {count}:
            raise ValueError("the terms are not those of this method")
        return self

    @property
    def in_order(self) -> list[float]:
        return [self.weights[term] for term in TERMS[: len(self.weights)]]

    def shifted(self, offset: "Offset") -> Self:
        """Return the model for another engine. The offset's error adds to the constant's."""
        weights = self.weights | {"constant": self.weights["constant"] + offset.logit}
        (variance, *beside), *below = self.covariance
        covariance = (variance + offset.error**2, *beside), *below
        return self.model_copy(update={"weights": weights, "covariance": covariance})


class Offset(Part):
    logit: _Constant
    error: _Constant = Field(description="Its standard error.")


class OtherEngine(Part):
    """How another engine's search of the same games differs."""

    engine: str
    network: str | None
    games: int
    offsets: dict[MeasureName, Offset]


class Baseline(Part):
    method: int = METHOD
    name: str
    conditions: Conditions
    sample: Sample
    correlation: float = Field(ge=0, le=1, description="Between a player's two z-scores.")
    match: Measure
    loss: Measure
    find: Measure | None = Field(None, exclude_if=is_none)
    find_correlation: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Between that z-score and the other two together.",
        exclude_if=is_none,
    )
    other_engines: tuple[OtherEngine, ...] = Field((), exclude_if=is_empty)

    @property
    def measures(self) -> dict[MeasureName, Measure]:
        found: dict[MeasureName, Measure] = {"match": self.match, "loss": self.loss}
        return found | {"find": self.find} if self.find else found

    @property
    def engines(self) -> list[str]:
        return sorted([self.conditions.engine, *(each.engine for each in self.other_engines)])

    @property
    def preset(self) -> Preset | None:
        """The search that it needs, unless this release no longer searches so."""
        name, plan = self.conditions.search
        try:
            preset = preset_named(name)
        except (KeyError, InputError):
            return None
        return preset if preset.version == plan else None

    def for_games(self, games: Conditions) -> Self | None:
        """Return what holds for such games under the baseline's own search, if anything does."""
        own = self.conditions
        if (own.time_control, own.chess960) != (games.time_control, games.chess960):
            return None
        if own.venue not in (None, games.venue):
            return None
        if _is_same_engine(own, games):
            return self
        for other in self.other_engines:
            if _is_same_engine(other, games):
                return self.shifted(other.offsets)
        return None

    def shifted(self, offsets: Mapping[MeasureName, Offset]) -> Self:
        known = self.measures.items()
        return self.model_copy(
            update={name: each.shifted(offsets[name]) for name, each in known if name in offsets}
        )

    def under(self, conditions: Conditions) -> Self | None:
        """Return what holds under *conditions*, if anything does."""
        return self.for_games(conditions) if conditions.search == self.conditions.search else None

    @property
    def version(self) -> str:
        content = json.dumps(self.model_dump(mode="json"), sort_keys=True)
        return f"{self.method}-{hashlib.sha256(content.encode()).hexdigest()[:8]}"

    def as_text(self) -> str:
        """Return the JSON of a baseline's file, a line for each part."""
        parts = self.model_dump(mode="json").items()
        return "{\n" + ",\n".join(f' "{key}": {json.dumps(part)}' for key, part in parts) + "\n}\n"


def _is_same_engine(known: Conditions | OtherEngine, used: Conditions) -> bool:
    """A port adds words to the name, as in "Stockfish 19 WASM", and searches alike."""
    return (known.engine.split()[:2], known.network) == (used.engine.split()[:2], used.network)


def venue_of(records: Collection[Record], *, has_fide_ratings: bool = False) -> Venue:
    """Return that of most of the games. A site may also relay games that FIDE rates."""

    def of_game(record: Record) -> Venue:
        tags, online = record.tags, online_scale(record.tags)
        is_fide = has_fide_ratings or has_fide_id(tags) or record.rating_scale == RatingScale.FIDE
        scale = RatingScale.FIDE if is_fide or not online else online
        # The sites write "-" for a game with no clock, and for one that was imported.
        is_imported = scale == RatingScale.FIDE and tags.get("TimeControl") == "-"
        return "daily" if speed_of(tags) == "daily" and not is_imported else scale.value

    return mode([*map(of_game, records)] or ["fide"])


def conditions_of(record: Record, time_control: TimeControl, venue: Venue) -> Conditions | None:
    """Return those of a game that plymill searched."""
    engine = record.engine
    if engine is None:
        return None
    return Conditions(
        engine=engine.name,
        network=engine.network,
        preset=engine.preset,
        plan=engine.plan,
        time_control=time_control,
        chess960=record.chess960,
        venue=venue,
    )


def read_baseline(data: bytes) -> Baseline:
    """Return the baseline in a file that `plymill baseline` wrote."""
    if len(data) > MAX_BASELINE_BYTES:
        raise LimitError(f"This is no baseline: one has under {MAX_BASELINE_BYTES:,} bytes.")
    try:
        value = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError("The baseline is not JSON. Make one with `plymill baseline`.") from error
    if not isinstance(value, dict) or "method" not in value:
        raise InputError("This JSON is no baseline. Make one with `plymill baseline`.")
    if value["method"] not in range(1, METHOD + 1):
        raise InputError("The baseline is from another version of plymill. Fit it again.")
    try:
        return Baseline.model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise InputError(f"The baseline is damaged at {place}: {fault['msg']}.") from error


@cache
def shipped_baseline() -> Baseline:
    return read_baseline(files(__package__).joinpath("baseline.json").read_bytes())
