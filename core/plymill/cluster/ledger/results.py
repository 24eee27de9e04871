"""Reading a batch's records, a page at a time, so that no transaction stays open for a client."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Column, Table, select

from plymill.cluster.ledger.batches import find
from plymill.cluster.ledger.database import AnyRow, Database
from plymill.cluster.ledger.schema import batches, games, unpack
from plymill.cluster.ledger.states import IS_KEPT, failure_of, status_of
from plymill.model.batch import Kind, game_id
from plymill.model.choices import ModelName, RatingScale
from plymill.model.errors import NotFoundError
from plymill.model.game import Game
from plymill.model.record import Record, Report
from plymill.scoring.score import rescored

PAGE_GAMES = 100
_GAME_ID = re.compile(r"([0-9a-f]+)-([0-9]{1,9})")


@dataclass(frozen=True, slots=True)
class Results:
    reports: Iterator[Report]
    #: Where to go on from, for the games that finish later.
    cursor: int


def of_batch(
    database: Database,
    owner: str,
    batch_id: str,
    model: ModelName | None = None,
    after: int | None = None,
    limit: int | None = None,
    rating_scale: RatingScale | None = None,
) -> Results:
    """Return all games in input order or, given a cursor, up to *limit* that finished after it."""
    with database.reading() as connection:
        batch = find(connection, owner, batch_id)
        cursor = batch.finishes
        if after is not None and limit:
            order = games.c.finish_order
            finished = select(order).where(games.c.batch_id == batch_id, order > after)
            cursor = (
                connection.scalar(finished.order_by(order).offset(limit - 1).limit(1)) or cursor
            )
    if after is None:
        rows = _rows(database, batch, games.c.number, -1, batch.total - 1)
    else:
        rows = _rows(database, batch, games.c.finish_order, after, cursor)
    return Results((_report(row, model, rating_scale) for row in rows), cursor)


def of_game(
    database: Database,
    owner: str,
    public_id: str,
    model: ModelName | None = None,
    rating_scale: RatingScale | None = None,
) -> Report:
    return _report(find_game(database, owner, public_id, games), model, rating_scale)


def game_as_read(database: Database, owner: str, public_id: str) -> Game:
    return unpack(Game, find_game(database, owner, public_id, games.c.game).game)


def is_pending(database: Database, owner: str, public_id: str) -> bool:
    return find_game(database, owner, public_id, games.c.finish_order).finish_order is None


def find_game(database: Database, owner: str, public_id: str, *what: Table | Column[Any]) -> AnyRow:
    if parts := _GAME_ID.fullmatch(public_id):
        with database.reading() as connection:
            row = connection.execute(
                select(*what)
                .join_from(games, batches)
                .where(batches.c.id == parts[1], batches.c.owner == owner, ~batches.c.is_deleted)
                .where(batches.c.kind == Kind.GAMES, games.c.number == int(parts[2]), IS_KEPT)
            ).one_or_none()
        if row is not None:
            return row
    raise NotFoundError("There is no such game.")


def _rows(
    database: Database, batch: AnyRow, order: Column[int], after: int, last: int
) -> Iterator[AnyRow]:
    while after < last:
        with database.reading() as connection:
            rows = connection.execute(
                select(games)
                .where(games.c.batch_id == batch.id, order > after, order <= last)
                .order_by(order)
                .limit(PAGE_GAMES)
            ).all()
            # Without this, a batch that is being erased would seem to end here.
            find(connection, batch.owner, batch.id)
        yield from rows
        after = getattr(rows[-1], order.name) if rows else last


def _report(row: AnyRow, model: ModelName | None, rating_scale: RatingScale | None) -> Report:
    game = unpack(Game, row.game)
    if row.record is None:
        record = Record.unscored(game, row.number, status_of(row), failure_of(row))
    else:
        record = rescored(unpack(Record, row.record), model, rating_scale)
    return Report(
        record.model_copy(update={"id": game_id(row.batch_id, row.number)}), game.annotations
    )
