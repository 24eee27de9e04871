"""The pooled estimates of everyone who plays in a run of games."""

from collections import defaultdict

from pydantic import BaseModel, Field

from plymill.model.game import Notice
from plymill.model.record import RatingEstimate, Record
from plymill.model.replay import game_of_record
from plymill.model.tags import SIDES
from plymill.scoring.rating.eligible import is_shallow, shallow_search
from plymill.scoring.rating.pool import RatingPool, add_sides

_UNNAMED = ("", "?")


class PlayerEstimate(BaseModel):
    name: str
    games: int = Field(description="Those with enough evaluated moves to count.")
    estimated_rating: RatingEstimate = Field(description="On Lichess's scale; an 80% interval.")


class Players:
    """Players are told apart by the exact text of their `White` or `Black` tag."""

    def __init__(self) -> None:
        self._pools: defaultdict[str, RatingPool] = defaultdict(RatingPool)
        #: Says so if any game is left out for too shallow a search.
        self.notice: Notice | None = None

    def add(self, record: Record) -> None:
        if (analysis := game_of_record(record).analysis) and is_shallow(analysis):
            self.notice = shallow_search()
        names = {color: record.tags.get(side, "") for color, side in SIDES.items()}
        add_sides(
            record,
            {color: self._pools[name] for color, name in names.items() if name not in _UNNAMED},
        )

    def estimates(self) -> list[PlayerEstimate]:
        """Return those who have an estimate: most games first, and then the strongest."""
        found = [
            PlayerEstimate(name=name, games=pool.games, estimated_rating=estimate)
            for name, pool in self._pools.items()
            if (estimate := pool.estimate())
        ]
        return sorted(
            found, key=lambda each: (-each.games, -each.estimated_rating.value, each.name)
        )
