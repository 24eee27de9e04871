"""What the calculators take."""

from dataclasses import dataclass
from enum import StrEnum

from plymill.model.errors import InputError


class Result(StrEnum):
    WIN = "win"
    DRAW = "draw"
    LOSS = "loss"

    @property
    def score(self) -> float:
        return {Result.WIN: 1.0, Result.DRAW: 0.5, Result.LOSS: 0.0}[self]


@dataclass(frozen=True, slots=True)
class Bounds:
    what: str
    low: float
    high: float

    def check(self, *values: float | None) -> None:
        for value in values:
            # Written so that "not a number" fails too.
            if value is not None and not self.low <= value <= self.high:
                raise InputError(
                    f"{self.what} must be from {self.low} to {self.high}, not {value}."
                )


RATING = Bounds("A rating", 100, 4000)
K = Bounds("K", 1, 100)
# With more, FIDE's cap would leave no K at all.
GAMES = Bounds("The number of games", 0, 700)
GAMES_SO_FAR = Bounds("The number of games so far", 0, 100_000)
DEVIATION = Bounds("A rating deviation", 1, 500)
VOLATILITY = Bounds("The volatility", 0.001, 1)
TAU = Bounds("Tau", 0.1, 2)
PERIODS = Bounds("The number of periods", 0, 10_000)
GROWTH = Bounds("The constant c", 0, 500)
