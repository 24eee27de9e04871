"""A batch's games, sorted, filtered and a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple, get_args

from sqlalchemy import ColumnElement, case, func, literal, or_, select

from plymill.cluster.ledger.batches import find
from plymill.cluster.ledger.database import AnyRow, Database
from plymill.cluster.ledger.rescoring import current
from plymill.cluster.ledger.schema import games, summaries, unpack
from plymill.cluster.ledger.states import PENDING, GameState, failure_of, status_of
from plymill.cluster.ledger.summaries import SUMMARY_VERSION, search_words
from plymill.model.batch import game_id
from plymill.model.game import Game, Notice
from plymill.model.record import Record, Status
from plymill.scoring.score import rescored

#: By a figure of the player whom the words name.
OwnSort = Literal["own_accuracy", "own_mistakes", "own_blunders"]
Sort = Literal[
    "number",
    "white",
    "black",
    "result",
    "opening",
    "plies",
    "white_accuracy",
    "black_accuracy",
    "mistakes",
    "blunders",
    OwnSort,
]
OWN_SORTS = get_args(OwnSort)

#: A status, or the games with warnings.
Filter = Status | Literal["warned"]

_SORTED_BY = {
    "number": "game_id",
    "white": "white_key",
    "black": "black_key",
    "opening": "opening_key",
}
_SEARCHED = (summaries.c.white_key, summaries.c.black_key, summaries.c.opening_key)


@dataclass(frozen=True, slots=True)
class Choice:
    #: Words that must each be in a player's name or the opening's.
    words: str = ""
    result: str | None = None
    status: Filter | None = None
    sort: Sort = "number"
    is_descending: bool = False


@dataclass(frozen=True, slots=True)
class Figures:
    white: str
    black: str
    result: str
    plies: int
    opening: str | None
    white_accuracy: float | None
    black_accuracy: float | None
    mistakes: int | None
    blunders: int | None


class SideFigures(NamedTuple):
    accuracy: float | None
    mistakes: int
    blunders: int


@dataclass(frozen=True, slots=True)
class Listed:
    id: str
    index: int
    status: Status
    error: Notice | None
    warnings: tuple[Notice, ...]
    figures: Figures
    #: The side of the player whom the choice's words name, unless they fit both or neither.
    own_side: Literal["white", "black"] | None
    #: That side's figures, once the game is scored.
    own: SideFigures | None


@dataclass(frozen=True, slots=True)
class Listing:
    games: list[Listed]
    #: How many match, on all pages.
    count: int
    #: From 1. A page past the end gives the last.
    page: int
    pages: int


def of_batch(
    database: Database, owner: str, batch_id: str, choice: Choice, page: int, size: int
) -> Listing:
    own_side = _own_side(search_words(choice.words))
    with database.reading() as connection:
        conditions = _conditions(find(connection, owner, batch_id), choice)
        count = connection.scalar(select(func.count(summaries.c.game_id)).where(*conditions)) or 0
        if not count:
            return Listing([], 0, 1, 1)
        pages = -(-count // size)
        page = min(page, pages)
        # Only the keys are sorted, and only a page of the wide rows of games is read.
        keys = connection.scalars(
            select(summaries.c.game_id)
            .where(*conditions)
            .order_by(_order(choice, own_side), summaries.c.game_id)
            .offset((page - 1) * size)
            .limit(size)
        ).all()
        rows = connection.execute(
            select(summaries, *games.c["number", "state", "error_code", "error", "game", "record"])
            .add_columns(own_side.label("own_side"))
            .join_from(summaries, games)
            .where(summaries.c.game_id.in_(keys))
        ).all()
    in_order = sorted(rows, key=lambda row: keys.index(row.game_id))
    return Listing([_listed(row) for row in in_order], count, page, pages)


def _own_side(words: Sequence[str]) -> ColumnElement[str | None]:
    """Return the side whose name fits *words* better. A whole word counts more than a part."""

    def fit(key: ColumnElement[str]) -> ColumnElement[int]:
        spaced = literal(" ") + func.replace(key, ",", " ", type_=key.type) + " "
        return sum(
            (
                case(
                    (spaced.contains(f" {word} ", autoescape=True), 2),
                    (key.contains(word, autoescape=True), 1),
                    else_=0,
                )
                for word in words
            ),
            literal(0),
        )

    white, black = fit(summaries.c.white_key), fit(summaries.c.black_key)
    return case((white > black, "white"), (black > white, "black"))


def _by_side(summary: Any) -> dict[str, SideFigures]:
    """Return each side's figures, from a scored game's summary or from the table's columns."""
    mistakes, blunders = summary["white_mistakes"], summary["white_blunders"]
    rest = summary["mistakes"] - mistakes, summary["blunders"] - blunders
    return {
        "white": SideFigures(summary["white_accuracy"], mistakes, blunders),
        "black": SideFigures(summary["black_accuracy"], *rest),
    }


def _order(choice: Choice, own_side: ColumnElement[str | None]) -> ColumnElement[Any]:
    column: ColumnElement[Any]
    if choice.sort in OWN_SORTS:
        figure = choice.sort.removeprefix("own_")
        by_side = {side: getattr(each, figure) for side, each in _by_side(summaries.c).items()}
        column, may_be_null = case(by_side, value=own_side), True
    else:
        column = summaries.c[_SORTED_BY.get(choice.sort, choice.sort)]
        may_be_null = bool(column.nullable)
    order = column.desc() if choice.is_descending else column.asc()
    return order.nulls_last() if may_be_null else order


def _conditions(batch: AnyRow, choice: Choice) -> list[ColumnElement[bool]]:
    in_batch = summaries.c.batch_id == batch.id
    conditions = [in_batch]
    for word in search_words(choice.words):
        conditions.append(or_(*(each.contains(word, autoescape=True) for each in _SEARCHED)))
    if choice.result:
        conditions.append(summaries.c.result == choice.result)
    if choice.status == "done":
        conditions.append(summaries.c.blunders.is_not(None))
    elif choice.status == "warned":
        conditions.append(summaries.c.warnings > 0)
    elif choice.status:
        with_status = select(games.c.id).where(
            games.c.batch_id == batch.id,
            games.c.state.in_(PENDING if choice.status == "pending" else [choice.status]),
        )
        conditions.append(summaries.c.game_id.in_(with_status))
    return conditions


def _listed(row: AnyRow) -> Listed:
    summary = row._asdict()
    if row.scoring < SUMMARY_VERSION:
        summary |= current(row)[1]
    return Listed(
        id=game_id(row.batch_id, row.number),
        index=row.number,
        status=status_of(row),
        error=unpack(Game, row.game).error if row.state == GameState.REJECTED else failure_of(row),
        warnings=_warnings(row) if summary["warnings"] else (),
        figures=Figures(*(summary[field.name] for field in fields(Figures))),
        own_side=row.own_side,
        own=_by_side(summary).get(row.own_side) if summary["white_blunders"] is not None else None,
    )


def _warnings(row: AnyRow) -> tuple[Notice, ...]:
    if row.record is None:
        return unpack(Game, row.game).warnings
    return rescored(unpack(Record, row.record)).warnings
