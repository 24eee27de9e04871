"""Scoring again the games that an older release stored, a few at a time and with no search.

A record is also scored again whenever it is read. Storing the new one spares that work, and
corrects the summaries and the facts for profiles.
"""

import logging
from collections.abc import Sequence

from sqlalchemy import select, update

from plymill.cluster.ledger.database import AnyRow, Database
from plymill.cluster.ledger.schema import games, pack, summaries, unpack
from plymill.cluster.ledger.summaries import (
    SUMMARY_VERSION,
    Summary,
    complete_summaries,
    summary_as_read,
    summary_as_scored,
)
from plymill.model.batch import game_id
from plymill.model.game import Game
from plymill.model.record import Record
from plymill.scoring.score import rescored

# About a tenth of a second's work.
GAMES_PER_STEP = 12

log = logging.getLogger(__name__)


def rescore_some(database: Database, before: int | None) -> int | None:
    """Take the newest such games under the key *before*. Return the next key, if any are left."""
    outdated = select(summaries.c.game_id).where(summaries.c.scoring < SUMMARY_VERSION)
    if before is not None:
        outdated = outdated.where(summaries.c.game_id < before)
    with database.reading() as connection:
        keys: Sequence[int] = connection.scalars(
            outdated.order_by(summaries.c.game_id.desc()).limit(GAMES_PER_STEP)
        ).all()
        rows = connection.execute(
            select(games).where(games.c.id.in_(keys)).order_by(games.c.id)
        ).all()
    if not keys:
        return None
    changes = [(row, change) for row in rows if (change := _change(row))]
    with database.writing() as connection:
        for row, (record, summary) in changes:
            # Meanwhile it may have been erased, in whole or in part, or have got a new record.
            as_it_was = update(games).filter_by(id=row.id, game=row.game, record=row.record)
            if connection.execute(as_it_was.values(record=record)).rowcount:
                complete_summaries(connection, [(row.id, summary)])
    return keys[-1]


def current(row: AnyRow) -> tuple[Record | None, Summary]:
    """Return the record and the summary that this release gives a row of `games`."""
    as_read = summary_as_read(unpack(Game, row.game))
    if row.record is None:
        return None, as_read
    record = rescored(unpack(Record, row.record))
    return record, {**as_read, **summary_as_scored(record)}


def _change(row: AnyRow) -> tuple[bytes | None, Summary] | None:
    try:
        record, summary = current(row)
    except Exception:
        # Left to raise, this one game would stop every aggregator in turn.
        log.exception(
            "A game could not be scored again", extra={"game": game_id(row.batch_id, row.number)}
        )
        return None
    return (pack(record) if record else None), summary
