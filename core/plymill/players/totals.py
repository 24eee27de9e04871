"""A player's totals over many games: points, accuracy, errors and the estimated rating."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from fractions import Fraction

import chess
from pydantic import BaseModel, Field

from plymill.model.choices import RatingScale
from plymill.model.game import Notice
from plymill.model.record import Label, Phases, RatingEstimate, Record, Side
from plymill.model.replay import game_of_record
from plymill.model.tags import SIDES
from plymill.scoring.rating.estimate import Pool
from plymill.scoring.rating.marks import SHALLOW_SEARCH, Mark, is_shallow, marks_of_record

#: White's and Black's.
POINTS = {"1-0": (1, 0), "0-1": (0, 1), "1/2-1/2": (0.5, 0.5), "1/2-0": (0.5, 0), "0-1/2": (0, 0.5)}
UNNAMED = "?"


class Totals:
    """One player's scored games, in constant memory. Each game weighs the same."""

    def __init__(self) -> None:
        self.games = 0
        self.points = 0.0
        self.labels: Counter[Label] = Counter()
        self.pool = Pool()
        # Exact, so that the order of the games cannot matter.
        self._sums: defaultdict[str, Fraction] = defaultdict(Fraction)
        self._counts: Counter[str] = Counter()

    def add(self, side: Side, points: float = 0, mark: Mark | None = None) -> None:
        """Add one game's figures. The estimate needs a *mark* too, which `add_game` finds."""
        self.games += 1
        if mark is not None:
            self.pool.add(mark)
        self.points += points
        self.labels.update(side.labels)
        for name, value in (("accuracy", side.accuracy), ("acpl", side.acpl), *side.phases):
            if value is not None:
                self._sums[name] += Fraction(value)
                self._counts[name] += 1

    @property
    def accuracy(self) -> float | None:
        return self._mean("accuracy")

    @property
    def acpl(self) -> float | None:
        return self._mean("acpl")

    @property
    def phases(self) -> Phases:
        return Phases(**{phase: self._mean(phase) for phase in Phases.model_fields})

    @property
    def estimated_rating(self) -> RatingEstimate | None:
        return self.pool.estimate()

    def _mean(self, name: str) -> float | None:
        count = self._counts[name]
        return float(self._sums[name]) / count if count else None


def add_game(
    record: Record, totals: Mapping[chess.Color, Totals], scale: RatingScale | None = None
) -> None:
    """Add a game to the totals of one side or both, and replay it only once."""
    points = POINTS.get(record.tags.get("Result", ""), (0, 0))
    marks = marks_of_record(record, [scale] if scale else []) if totals else {}
    for color, side, scored in zip(chess.COLORS, (record.white, record.black), points, strict=True):
        if side and color in totals:
            totals[color].add(side, scored, marks[color][0] if color in marks else None)


class PlayerEstimate(BaseModel):
    name: str
    games: int = Field(description="Those on this scale with enough evaluated moves to count.")
    estimated_rating: RatingEstimate = Field(description="With an 80% interval.")


class Players:
    """Everyone in some games, told apart by the exact text of their `White` or `Black` tag."""

    def __init__(self) -> None:
        #: By name, for those who have a scored game.
        self.totals: defaultdict[str, Totals] = defaultdict(Totals)
        #: Says so if any game is left out of the estimates for too shallow a search.
        self.notice: Notice | None = None

    def add(self, record: Record, scale: RatingScale | None = None) -> None:
        if (analysis := game_of_record(record).analysis) and is_shallow(analysis):
            self.notice = SHALLOW_SEARCH
        sides = zip(chess.COLORS, (record.white, record.black), strict=True)
        names = {color: record.tags.get(SIDES[color]) or UNNAMED for color, side in sides if side}
        add_game(record, {color: self.totals[name] for color, name in names.items()}, scale)

    def estimates(self) -> list[PlayerEstimate]:
        """Return the named players who have one: most games first, and then the strongest."""
        found = [
            PlayerEstimate(name=name, games=totals.pool.games, estimated_rating=estimate)
            for name, totals in self.totals.items()
            if name != UNNAMED and (estimate := totals.estimated_rating)
        ]
        return sorted(
            found, key=lambda each: (-each.games, -each.estimated_rating.value, each.name)
        )
