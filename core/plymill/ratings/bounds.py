"""What the calculators take."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from plymill.model.errors import InputError
from plymill.model.text import quote

# 1-0 is left out, since it does not say which side the player had.
_SPELLINGS = {
    "win": ("win", "won", "w", "1", "1.0"),
    "draw": ("draw", "drawn", "drew", "d", "=", "0.5", ".5", "1/2", "1/2-1/2"),
    "loss": ("loss", "lost", "l", "0", "0.0"),
}


class Result(StrEnum):
    WIN = "win"
    DRAW = "draw"
    LOSS = "loss"

    @classmethod
    def read(cls, typed: str) -> Self:
        """Return the result that a player types as a word, its first letter or a score.

        >>> [Result.read(typed).value for typed in ("W", "0,5", "½", "0")]
        ['win', 'draw', 'draw', 'loss']
        """
        for result, spellings in _SPELLINGS.items():
            if typed.strip().lower().replace(",", ".").replace("½", "1/2") in spellings:
                return cls(result)
        raise InputError(f"{quote(typed)} is no result. Give 1, 0.5 or 0, or win, draw or loss.")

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
