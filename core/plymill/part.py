"""What every report and its parts are made of."""

from pydantic import BaseModel, ConfigDict


class Part(BaseModel):
    # A field is always written, so its schema promises it even where it has a default.
    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, json_schema_serialization_defaults_required=True
    )
