"""A profile laid out for its page: the plots, and the boards of its examples."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import chess

from plymill.model.notation import as_drawn
from plymill.players.advice import Example
from plymill.players.comparison import Figure
from plymill.players.profile import Profile
from plymill.render import profile as words
from plymill.render.html.view import Arrow, Diagram

# A plot's measures are in percent, from the left and from the top.
PLOT_LEFT, PLOT_RIGHT, PLOT_TOP, PLOT_BOTTOM = 12.0, 96.0, 6.0, 86.0
GRID_STEPS = (2, 5, 10, 25)
MOST_GRID_STEPS = 5
#: Keeps a mark at the end of a bar's scale whole.
BAR_END = 98


@dataclass(frozen=True, slots=True)
class Bar:
    """The player's figure as a bar from zero, and the peers' as a mark across it."""

    figure: Figure
    length: float
    mark: float | None

    @classmethod
    def among(cls, figures: Sequence[Figure]) -> Iterator[Self]:
        """Figures in one unit share a scale."""
        for each in figures:
            alike = [other for other in figures if other.unit == each.unit]
            most = max(value or 0 for other in alike for value in (other.value, other.norm))
            scale = BAR_END / (100 if each.unit == "percent" else most or 1)
            mark = None if each.norm is None else round(each.norm * scale, 1)
            yield cls(each, round((each.value or 0) * scale, 1), mark)


@dataclass(frozen=True, slots=True)
class Dot:
    x: float
    y: float
    title: str


@dataclass(frozen=True, slots=True)
class Trend:
    """One figure over time, for the player and for the peers."""

    title: str
    player: list[Dot]
    peers: list[Dot]
    #: The height and the label of each line.
    grid: list[tuple[float, int]]

    @classmethod
    def of(cls, periods: Sequence[tuple[str, Figure]]) -> Self | None:
        values = [x for _, each in periods for x in (each.value, each.norm) if x is not None]
        if sum(each.value is not None for _, each in periods) < 2:
            return None
        span = max(values) - min(values)
        step = next(step for step in GRID_STEPS if span <= step * (MOST_GRID_STEPS - 1))
        low = step * math.floor(min(values) / step)
        high = max(low + step, step * math.ceil(max(values) / step))

        def height(value: float) -> float:
            return round(PLOT_BOTTOM - (value - low) / (high - low) * (PLOT_BOTTOM - PLOT_TOP), 1)

        player, peers = list[Dot](), list[Dot]()
        for at, (name, each) in enumerate(periods):
            x = round(PLOT_LEFT + at * (PLOT_RIGHT - PLOT_LEFT) / (len(periods) - 1), 1)
            for dots, value in ((player, each.value), (peers, each.norm)):
                if value is not None:
                    dots.append(Dot(x, height(value), f"{name}: {words.amount(value, each)}"))
        grid = [(height(value), value) for value in range(low, high + 1, step)]
        return cls(periods[0][1].title, player, peers, grid)


class ProfileView:
    words = words
    bars = Bar.among

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.sections = words.sections(profile)
        trends = (
            Trend.of([(period.name, period.accuracy) for period in profile.periods]),
            Trend.of([(period.name, period.score) for period in profile.periods]),
        )
        self.trends = [trend for trend in trends if trend]

    @staticmethod
    def diagram(example: Example) -> Diagram:
        board = chess.Board(example.fen, chess960=example.chess960)
        arrows = [Arrow.of("best", as_drawn(board, example.best))] if example.best else []
        return Diagram.of(board, arrows=[*arrows, Arrow.of("played", as_drawn(board, example.uci))])
