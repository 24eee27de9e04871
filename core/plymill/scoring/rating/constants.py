"""The fitted constants."""

from functools import cache
from importlib.resources import files

from pydantic import BaseModel


class Constants(BaseModel):
    version: int
    intercept: float
    weights: dict[str, float]
    half_width: float
    offset: float
    slope: float
    noise: float
    style: float

    def mark(self, features: dict[str, float]) -> float:
        return self.intercept + sum(self.weights[name] * value for name, value in features.items())


@cache
def constants() -> Constants:
    return Constants.model_validate_json((files(__package__) / "constants.json").read_bytes())
