"""What a caller asks for: how hard to search, and how to score."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import TypedDict, TypeVar

from pydantic import ValidationError

from plymill.model.choices import DEFAULT_MODEL, ModelName, PresetName, RatingScale
from plymill.model.errors import InputError
from plymill.model.position import PositionRequest
from plymill.planning.presets import Preset, choose_preset, limits_named

Choice = TypeVar("Choice", bound=StrEnum)


class Options(TypedDict, total=False):
    """The keywords of every call that searches games. They are the flags of `plymill analyse`."""

    preset: str | None
    depth: int | None
    nodes: int | None
    lines: int | None
    openings: str | None
    model: str
    rating_scale: str | None


class PositionOptions(TypedDict, total=False):
    """The keywords of every call that searches one position."""

    moves: str | Sequence[str]
    chess960: bool
    depth: int | None
    nodes: int | None
    lines: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Order:
    preset: str | None = None
    depth: int | None = None
    nodes: int | None = None
    lines: int | None = None
    openings: str | None = None
    model: str = DEFAULT_MODEL
    rating_scale: str | None = None

    def __post_init__(self) -> None:
        self.chosen_preset()
        self.chosen_model()
        choose_scale(self.rating_scale)

    def chosen_preset(self) -> Preset:
        name = None if self.preset is None else choose(PresetName, "preset", self.preset)
        return choose_preset(name, depth=self.depth, nodes=self.nodes, lines=self.lines)

    def chosen_model(self) -> ModelName:
        return choose(ModelName, "model", self.model)

    def as_query(self) -> dict[str, str]:
        return {name: str(value) for name, value in asdict(self).items() if value is not None}


def order_named(preset: str) -> Order:
    """Return the order for a search, by the name that its records give it."""
    if limits := limits_named(preset):
        return Order(depth=limits.get("depth"), nodes=limits.get("nodes"), lines=limits["lines"])
    return Order(preset=preset)


def position_request(fen: str | None, options: PositionOptions) -> PositionRequest:
    moves = options.get("moves", ())
    given = {"fen": fen or "startpos", "moves": moves.split() if isinstance(moves, str) else moves}
    try:
        return PositionRequest.model_validate({**options, **given})
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]}: {first['msg']}.") from error


def choose_scale(name: str | None) -> RatingScale | None:
    return None if name is None else choose(RatingScale, "rating scale", name)


def choose(kind: type[Choice], what: str, name: str) -> Choice:
    try:
        return kind(name)
    except ValueError:
        raise InputError(f"The {what} must be one of {', '.join(kind)}, not {name!r}.") from None
