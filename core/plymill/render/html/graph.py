"""A game's graphs: the winning chances, and the time that each move took."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from plymill.model.notation import MARKS, key_plies
from plymill.model.record import MoveRecord, Record

# The graphs' measures are in percent, from the left and from the top.
EVEN = 50.0
# Keeps a mark whole at the graph's edge.
MARGIN = 9.0
# A phase with less of the game than this has no room for its name.
NAMED_PHASE_WIDTH = 16.0


@dataclass(frozen=True, slots=True)
class Dot:
    x: float
    y: float
    move: MoveRecord


@dataclass(frozen=True, slots=True)
class Graph:
    """The evaluation graph."""

    #: The points of White's winning chance, for an SVG polyline.
    curve: str
    dots: tuple[Dot, ...]
    #: Where each phase begins, and its name if there is room.
    phases: tuple[tuple[float, str], ...]

    @classmethod
    def of(cls, record: Record) -> Self | None:
        known = [move.win for move in record.moves if move.win is not None]
        if not known:
            return None
        plies, moments = len(record.moves), key_plies(record)
        win = record.start_win
        if win is None:
            win = known[0] if record.start_fen else EVEN
        points, dots = [f"0,{100 - win:.1f}"], []
        for move in record.moves:
            win = win if move.win is None else move.win
            x = round(100 * move.ply / plies, 2)
            points.append(f"{x},{100 - win:.1f}")
            if move.label in MARKS and (move.ply in moments or move.label != "inaccuracy"):
                dots.append(Dot(x, round(min(max(100 - win, MARGIN), 100 - MARGIN), 1), move))
        return cls(" ".join(points), tuple(dots), _phases(record))


def _phases(record: Record) -> tuple[tuple[float, str], ...]:
    if record.division is None:
        return ()
    starts = [
        (round(100 * ply / len(record.moves), 2), name.capitalize())
        for name, ply in (("opening", 0), *record.division)
        if ply is not None
    ]
    ends = [x for x, _ in starts[1:]] + [100]
    return tuple(
        (x, name if end - x >= NAMED_PHASE_WIDTH else "")
        for (x, name), end in zip(starts, ends, strict=True)
    )


@dataclass(frozen=True, slots=True)
class TimeGraph:
    """A bar for each move, in line with the evaluation graph: White's up, and Black's down."""

    #: SVG paths, where a ply is 1 wide and the longest think is 1 high.
    white: str
    black: str
    plies: int
    longest: float

    @classmethod
    def of(cls, spent: Sequence[float | None], white_begins: bool) -> Self | None:
        longest = max(filter(None, spent), default=0)
        if not longest:
            return None
        paths = {True: "", False: ""}
        for ply, seconds in enumerate(spent, 1):
            if seconds:
                is_whites = bool(ply % 2) == white_begins
                paths[is_whites] += f"M{ply} 0v{seconds / longest * (-1 if is_whites else 1):.2f}"
        return cls(paths[True], paths[False], len(spent), longest)
