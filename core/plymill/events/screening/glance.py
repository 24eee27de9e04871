"""How a position's moves look at a glance, and so how likely a player is to choose each.

It follows Regan's model: a move's chance falls with how much worse than the best it looks, and
falls faster for a stronger player.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

# All are on the scale of a move's loss. An unlisted move looks this much worse than the last.
UNLISTED_DEFICIT = 0.05
#: A move that looks this much worse than the best is as hard to choose as any.
HARD_DEFICIT = 0.2
# The deficit that divides a move's chance by e, at the middle rating.
TOLERANCE = 0.25
# Each unit of strength multiplies that by this.
TOLERANCE_PER_STRENGTH = 0.85
# The moves that are no candidates are together as likely as this many of the last one.
UNLISTED_MOVES = 3
# It keeps the logit of a chance near 0 or 1 in bounds.
_CUSHION = 0.02

GLANCE_TERMS = (
    "best_chance",
    "best_looks_best",
    "best_hardness",
    "best_hardness_root",
    "second_deficit",
    "second_hardness",
    "last_deficit",
    "last_deficit_root",
    "unlisted_hardness",
    "best_hardness_by_last",
)


@dataclass(frozen=True, slots=True)
class Glance:
    #: By how much each candidate looks worse than the first, in order.
    deficits: dict[str, float]
    #: The choice of the full search.
    best: str
    lists_all: bool

    @classmethod
    def of(cls, leads: Sequence[tuple[str, float]], best: str, legal_moves: int) -> Self:
        """*leads* has each candidate, with the mover's scaled lead after it."""
        ranked = sorted(leads, key=lambda each: -each[1])
        deficits = {move: ranked[0][1] - lead for move, lead in ranked}
        return cls(deficits, best, len(deficits) >= legal_moves)

    def deficit(self, move: str) -> float:
        return self.deficits.get(move, max(self.deficits.values()) + UNLISTED_DEFICIT)

    def hardness(self, move: str) -> float:
        """Return how hard *move* is to choose, from 0 to 1."""
        return min(1.0, self.deficit(move) / HARD_DEFICIT)

    def chance(self, move: str, strength: float) -> float:
        """Return the chance of *move*. *strength* is 0 at the middle rating."""
        tolerance = TOLERANCE * math.pow(TOLERANCE_PER_STRENGTH, strength)
        listed = sum(math.exp(-each / tolerance) for each in self.deficits.values())
        unlisted = 0 if self.lists_all else UNLISTED_MOVES * math.exp(-self.deficit("") / tolerance)
        return math.exp(-self.deficit(move) / tolerance) / (listed + unlisted)

    def terms(self, strength: float) -> tuple[float, ...]:
        """Return the numbers that `GLANCE_TERMS` names."""
        chance, hardness = self.chance(self.best, strength), self.hardness(self.best)
        moves = [*self.deficits, ""]
        second, last = moves[1], min(self.deficit(moves[-2]), 2.0)
        return (
            math.log((chance + _CUSHION) / (1 - chance + _CUSHION)),
            not hardness,
            hardness,
            math.sqrt(hardness),
            math.sqrt(min(self.deficit(second), 1.5)),
            self.hardness(second),
            last,
            math.sqrt(last),
            self.hardness(""),
            hardness * math.sqrt(last),
        )
