"""What ends a table of many games: each player's figures and estimated rating."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import fmean

from plymill.model.notation import ERRORS
from plymill.model.record import Label, Record, Side
from plymill.players.estimates import Players
from plymill.render.columns import MISSING, Column, Columns, figure, paragraph
from plymill.render.spreadsheet import POINTS

# One game's estimate is in that game's row.
LEAST_POOLED_GAMES = 2

_PLAYERS = Columns(
    Column("Player", 23),
    *(Column(title, len(title), is_number=True) for title in ("Games", "Points", "Accuracy")),
    Column("ACPL", 5, is_number=True),
    *(
        Column(title, len(title), is_number=True)
        for title in ("Inacc.", "Mist.", "Misses", "Blunders")
    ),
)
_RATINGS = Columns(
    Column("Player", 23),
    *(
        Column(title, len(title), is_number=True)
        for title in ("Games", "Rating from play", "80% interval")
    ),
)


@dataclass(slots=True)
class _Tally:
    """One player's scored games."""

    games: int = 0
    points: float = 0
    accuracies: list[float] = field(default_factory=list)
    acpls: list[float] = field(default_factory=list)
    labels: Counter[Label] = field(default_factory=Counter)

    def add(self, side: Side, points: float) -> None:
        self.games += 1
        self.points += points
        self.accuracies += [] if side.accuracy is None else [side.accuracy]
        self.acpls += [] if side.acpl is None else [side.acpl]
        self.labels.update(side.labels)


class PlayerSummary:
    def __init__(self) -> None:
        self._tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
        self._players = Players()

    def add(self, record: Record) -> None:
        self._players.add(record)
        points = POINTS.get(record.tags.get("Result", ""), (0, 0))
        for name, side, won in zip(
            ("White", "Black"), (record.white, record.black), points, strict=True
        ):
            if side:
                self._tallies[record.tags.get(name) or "?"].add(side, won)

    def text(self) -> str:
        notice = paragraph(self._players.notice.message) if self._players.notice else ""
        return _figures(self._tallies) + _ratings(self._players) + notice


def _figures(tallies: dict[str, _Tally]) -> str:
    ranked = sorted(tallies.items(), key=lambda item: (-item[1].points, item[0]))
    rows = [
        _PLAYERS.row(
            *(name, tally.games, f"{tally.points:.1f}"),
            figure(fmean(tally.accuracies), 1) if tally.accuracies else MISSING,
            figure(fmean(tally.acpls)) if tally.acpls else MISSING,
            # Not every model knows misses.
            *(tally.labels.get(label, MISSING) for label in ERRORS),
        )
        for name, tally in ranked
    ]
    return "\n" + _PLAYERS.header() + "".join(rows) if rows else ""


def _ratings(players: Players) -> str:
    pooled = [each for each in players.estimates() if each.games >= LEAST_POOLED_GAMES]
    rows = []
    for each in sorted(pooled, key=lambda each: -each.estimated_rating.value):
        rating = each.estimated_rating
        rows.append(
            _RATINGS.row(each.name, each.games, rating.value, f"{rating.low}-{rating.high}")
        )
    scale = paragraph("Ratings are on the scale of Lichess blitz and rapid.")
    return "\n" + _RATINGS.header() + "".join(rows) + scale if rows else ""
