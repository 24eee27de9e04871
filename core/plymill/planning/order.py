"""What a caller asks for: how hard to search, and how to score."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import TypedDict, TypeVar

from pydantic import ValidationError

from plymill.model.choices import DEFAULT_MODEL, ModelName, PresetName
from plymill.model.errors import InputError
from plymill.model.position import PositionRequest
from plymill.planning.presets import Preset, choose_preset

Choice = TypeVar("Choice", bound=StrEnum)


class Options(TypedDict, total=False):
    """The keywords of every call that searches games. They are the flags of `plymill analyse`."""

    preset: str | None
    depth: int | None
    nodes: int | None
    lines: int | None
    openings: str | None
    model: str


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

    def __post_init__(self) -> None:
        self.chosen_preset()
        self.chosen_model()

    def chosen_preset(self) -> Preset:
        name = None if self.preset is None else choose(PresetName, "preset", self.preset)
        return choose_preset(name, depth=self.depth, nodes=self.nodes, lines=self.lines)

    def chosen_model(self) -> ModelName:
        return choose(ModelName, "model", self.model)

    def as_query(self) -> dict[str, str]:
        return {name: str(value) for name, value in asdict(self).items() if value is not None}


def position_request(fen: str | None, options: PositionOptions) -> PositionRequest:
    moves = options.get("moves", ())
    given = {"fen": fen or "startpos", "moves": moves.split() if isinstance(moves, str) else moves}
    try:
        return PositionRequest.model_validate({**options, **given})
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]}: {first['msg']}.") from error


def choose(kind: type[Choice], what: str, name: str) -> Choice:
    try:
        return kind(name)
    except ValueError:
        raise InputError(f"The {what} must be one of {', '.join(kind)}, not {name!r}.") from None
