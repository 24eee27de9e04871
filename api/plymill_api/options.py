"""The options of a request, checked against what the operator allows."""

from difflib import get_close_matches
from typing import Annotated

from fastapi import Header
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from plymill.model import choices
from plymill.model.choices import DEFAULT_MODEL, Format, ModelName, PresetName, RatingScale
from plymill.model.errors import InputError
from plymill.model.members import MAX_ID_CHARACTERS
from plymill.model.openings import NAME_PATTERN
from plymill.model.tags import tidy
from plymill.planning.presets import Preset, choose_preset
from plymill.settings import Policy
from plymill.wording.language import DEFAULT_LANGUAGE, LANGUAGES, language_named

Cursor = Annotated[int, Field(ge=0, le=1 << 53)]
Language = Annotated[
    str,
    AfterValidator(language_named),
    Field(description=f"Of comments and summaries: {', '.join(LANGUAGES)}."),
]
LONGEST_NAME = 50
#: Of a player.
MAX_NAME_CHARACTERS = 200
ONE_LINE = r"^[^\x00-\x1f\x7f]*$"
# As the readers tidy it, so that an id finds the games that were sent with it.
OwnId = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$"), AfterValidator(tidy)]
Member = Annotated[OwnId, Field(max_length=MAX_ID_CHARACTERS)]


IdempotencyKey = Annotated[
    str | None,
    Header(
        min_length=1,
        max_length=255,
        description="Sending the same request again under this key gives the first one's answer.",
    ),
]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown(cls, given: dict[str, object]) -> dict[str, object]:
        """A misspelt option must not silently mean the default."""
        for name in given:
            if name not in cls.model_fields:
                close = get_close_matches(name[:LONGEST_NAME], cls.model_fields, 1)
                hint = (
                    f"Did you mean {close[0]}?"
                    if close
                    else f"There are: {', '.join(cls.model_fields)}."
                )
                raise InputError(f"There is no option {name[:LONGEST_NAME]}. {hint}")
        return given


class EffortOptions(Options):
    preset: PresetName | None = Field(None, description="`standard`, unless a limit is given.")
    depth: int | None = Field(None, ge=1, le=choices.MAX_DEPTH)
    nodes: int | None = Field(None, ge=choices.MIN_NODES, le=choices.MAX_NODES)
    lines: int | None = Field(None, ge=1, le=choices.MAX_LINES)

    def allowed_preset(self, policy: Policy) -> Preset:
        preset = choose_preset(self.preset, depth=self.depth, nodes=self.nodes, lines=self.lines)
        check_effort(policy, self.depth, self.nodes)
        if not (self.depth or self.nodes) and preset.name not in policy.presets:
            raise InputError(
                f"The preset must be one of {', '.join(policy.presets)} (PLYMILL_PRESETS)."
            )
        return preset


class SearchOptions(EffortOptions):
    model: ModelName = DEFAULT_MODEL
    openings: str | None = Field(
        None, pattern=NAME_PATTERN, description="One of your sets of stored openings."
    )


class ScaleOptions(Options):
    rating_scale: RatingScale | None = Field(
        None, description="Of estimated ratings. By default, that of where a game was played."
    )


class FormatOptions(Options):
    format: Format = Format.NDJSON
    moves: bool = Field(False, description="A row for each move, in CSV or a table.")
    language: Language = DEFAULT_LANGUAGE


class PageOptions(Options):
    cursor: Cursor | None = None
    limit: int = Field(50, ge=1, le=200)


def check_effort(policy: Policy, depth: int | None, nodes: int | None = None) -> None:
    if depth and depth > policy.max_depth:
        raise InputError(f"The depth is past the limit of {policy.max_depth} (PLYMILL_MAX_DEPTH).")
    if nodes and nodes > policy.max_nodes:
        raise InputError(
            f"The nodes are past the limit of {policy.max_nodes:,} (PLYMILL_MAX_NODES)."
        )
