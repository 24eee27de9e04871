"""A baseline: what each rating does under given conditions, and how well that is known."""

import hashlib
import json
from functools import cache
from importlib.resources import files
from typing import Annotated, Self

from pydantic import Field, ValidationError, model_validator

from plymill.events.screening.moves import FEATURES
from plymill.events.screening.report import Conditions, Sample
from plymill.model.errors import InputError, LimitError
from plymill.model.game import Game
from plymill.model.record import Part
from plymill.ratings.fide import TimeControl

#: Goes up with any change to what counts or to the model, since that voids all baselines.
METHOD = 1
TERMS = ("constant", "rating", "rating_gap", *FEATURES)
MAX_BASELINE_BYTES = 100_000
# Fitted constants are below 5. This bound keeps those of an edited file from overflowing.
_Constant = Annotated[float, Field(ge=-100, le=100)]


class Spread(Part):
    move: float = Field(ge=0.001, le=100, description="A move's variance, over a coin toss's.")
    game: float = Field(ge=1, le=100, description="A game's, over that of independent moves.")
    player: float = Field(ge=0, le=100, description="Of players about their rating, in logits.")


class Measure(Part):
    """The model of the move match, or of the loss."""

    weights: dict[str, _Constant]
    spread: Spread
    covariance: tuple[tuple[_Constant, ...], ...] = Field(description="Of the weights.")

    @model_validator(mode="after")
    def _has_every_term(self) -> Self:
        sizes = {len(self.covariance), *map(len, self.covariance)}
        if set(self.weights) != set(TERMS) or sizes != {len(TERMS)}:
            raise ValueError("the terms are not those of this method")
        return self


class Baseline(Part):
    method: int = METHOD
    name: str
    conditions: Conditions
    sample: Sample
    correlation: float = Field(ge=0, le=1, description="Between a player's two z-scores.")
    match: Measure
    loss: Measure

    @property
    def version(self) -> str:
        content = json.dumps(self.model_dump(mode="json"), sort_keys=True)
        return f"{self.method}-{hashlib.sha256(content.encode()).hexdigest()[:8]}"

    def as_text(self) -> str:
        """Return the JSON of a baseline's file, a line for each part."""
        parts = self.model_dump(mode="json").items()
        return "{\n" + ",\n".join(f' "{key}": {json.dumps(part)}' for key, part in parts) + "\n}\n"


def conditions_of(game: Game, time_control: TimeControl) -> Conditions | None:
    """Return those of a game that plymill searched."""
    engine = game.analysis.engine if game.analysis else None
    if engine is None:
        return None
    return Conditions(
        engine=engine.name,
        network=engine.network,
        preset=engine.preset,
        plan=engine.plan,
        time_control=time_control,
        chess960=game.chess960,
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
    if value["method"] != METHOD:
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
