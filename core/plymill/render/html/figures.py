"""The tables of how well someone played: each side of a game, or a player of an event."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

from markupsafe import Markup

from plymill.model.record import Label, Phases, RatingEstimate
from plymill.render.table import Column, Row, Table
from plymill.render.text import figure

NO_FIGURE = "\N{EN DASH}"


class Play(Protocol):
    @property
    def accuracy(self) -> float | None: ...
    @property
    def acpl(self) -> float | None: ...
    @property
    def phases(self) -> Phases | None: ...
    @property
    def labels(self) -> Mapping[Label, int] | None: ...
    @property
    def estimated_rating(self) -> RatingEstimate | None: ...


def shown(value: float | None, decimals: int = 0) -> str:
    return NO_FIGURE if value is None else figure(value, decimals)


def accuracy_table(plays: Sequence[Play], titles: Sequence[str]) -> Table:
    strong = Markup("<strong>{}</strong>").format
    rows: list[Row] = [[strong("All moves"), *(strong(shown(p.accuracy, 1)) for p in plays)]]
    rows += (
        [phase.capitalize(), *(shown(getattr(play.phases, phase, None), 1) for play in plays)]
        for phase in Phases.model_fields
    )
    rows.append(["Average centipawn loss", *(shown(play.acpl) for play in plays)])
    estimates = [play.estimated_rating for play in plays]
    if known := next(filter(None, estimates), None):
        scale = (
            f"From the moves alone, on {known.scale.label}\N{RIGHT SINGLE QUOTATION MARK}s scale"
        )
        title = Markup("Estimated rating <small>{}; 80% interval</small>").format(scale)
        rows.append([title, *map(_estimate, estimates)])
    return Table(_columns("Part of the game", titles), rows, name="accuracy", title="Accuracy")


def labels_table(
    plays: Sequence[Play],
    titles: Sequence[str],
    labels: Iterable[Label],
    sign: Callable[[Label], Markup],
) -> Table:
    rows: list[Row] = [
        [sign(label) + f" {label.capitalize()}", *((p.labels or {}).get(label, 0) for p in plays)]
        for label in labels
    ]
    return Table(_columns("Label", titles), rows, name="labels", title="Moves by label")


def _columns(first: str, titles: Sequence[str]) -> list[Column]:
    return [Column(first, style="name"), *map(Column, titles)]


def _estimate(estimate: RatingEstimate | None) -> str:
    text = Markup("{0.value} <small>{0.low}\N{EN DASH}{0.high}</small>")
    return text.format(estimate) if estimate else NO_FIGURE
