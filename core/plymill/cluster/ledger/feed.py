"""Each owner's notifications, in an order that a cursor can follow.

Writers commit in no order, so a notification gets its position only afterwards, under its owner's
lock. That is put off until someone asks, or an endpoint waits.
"""

import time
from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection, Text, cast, delete, func, insert, literal, select, update

from plymill.cluster.ledger import lookup
from plymill.cluster.ledger.database import STEP_ROWS, AnyRow, Database, lock, unlocked
from plymill.cluster.ledger.schema import deliveries, endpoints, notifications, summaries
from plymill.model.batch import Batch
from plymill.model.feed import FeedPage, Notification, Topic

KEEP_SECONDS = 30 * 86_400
ID_PREFIX = "msg_"

_ON_TOPIC = (
    (endpoints.c.topic == Topic.ALL)
    | ((endpoints.c.topic == Topic.GAMES) & notifications.c.game_id.is_not(None))
    | ((endpoints.c.topic == Topic.BATCHES) & notifications.c.game_id.is_(None))
)


def page(database: Database, owner: str, after: int, limit: int) -> FeedPage:
    own = select(notifications).filter_by(owner=owner).where(notifications.c.position > after)
    own = own.order_by(notifications.c.position).limit(limit)
    with database.reading() as connection:
        is_short = len(connection.execute(own.with_only_columns(literal(1))).all()) < limit
    if is_short:
        publish(database, owner)
    with database.reading() as connection:
        rows = connection.execute(own).all()
        found = list(rendered(connection, rows).values())
    return FeedPage(notifications=found, cursor=rows[-1].position if rows else after)


def rendered(connection: Connection, rows: Sequence[AnyRow]) -> dict[int, Notification]:
    """A game is looked up only now, so that no notification keeps what may have to be erased."""
    chosen = lookup.LISTED.where(summaries.c.game_id.in_([row.game_id or 0 for row in rows]))
    games = {row.game_id: lookup.listed(row) for row in connection.execute(chosen)}
    return {
        row.serial: Notification(
            id=f"{ID_PREFIX}{row.position}",
            type=row.type,
            timestamp=datetime.fromtimestamp(row.created_at, UTC),
            data=Batch.model_validate_json(row.batch) if row.batch else games[row.game_id],
        )
        for row in rows
        if row.batch or row.game_id in games
    }


def publish(database: Database, owner: str) -> bool:
    """Give some notifications their positions and deliveries. Say whether there may be more."""
    serial, position = notifications.c.serial, notifications.c.position
    new = select(serial).filter_by(owner=owner, position=None).order_by(position, serial)
    with database.reading() as connection:
        if connection.scalar(new.limit(1)) is None:
            return False
    with database.writing() as connection:
        lock(connection, "feed", owner)
        if not (serials := connection.scalars(new.limit(STEP_ROWS)).all()):
            return False
        last = connection.scalar(select(func.max(position)).filter_by(owner=owner)) or 0
        # By the clock as well, or positions would start again once the last one is erased.
        first = max(last + 1, time.time_ns() // 1000)
        chosen = serial.in_(serials)
        connection.execute(
            update(notifications).where(chosen).values(position=serial + (first - serials[0]))
        )
        columns = {
            "id": endpoints.c.id + "_" + cast(position, Text),
            "owner": endpoints.c.owner,
            "endpoint_id": endpoints.c.id,
            "notification": serial,
            "due_at": literal(time.time()),
        }
        is_for_it = (endpoints.c.created_at <= notifications.c.created_at) & _ON_TOPIC
        due = select(*columns.values()).join_from(notifications, endpoints, is_for_it)
        due = due.where(chosen, endpoints.c.owner == owner)
        connection.execute(insert(deliveries).from_select(list(columns), due))
    return len(serials) == STEP_ROWS


def publish_for_endpoints(database: Database) -> bool:
    """Publish for the owners who have an endpoint, and say whether there may be more."""
    has_news = select(notifications).filter_by(owner=endpoints.c.owner, position=None).exists()
    with database.reading() as connection:
        owners = connection.scalars(select(endpoints.c.owner).where(has_news).distinct()).all()
    return True in [publish(database, owner) for owner in owners]


def expire(database: Database) -> bool:
    """Erase some old notifications with their deliveries, and say whether there may be more."""
    serial = notifications.c.serial
    first = select(serial).order_by(serial).limit(STEP_ROWS)
    is_old = notifications.c.created_at < time.time() - KEEP_SECONDS
    old = unlocked(select(serial).where(serial.in_(first), is_old))
    with database.writing() as connection:
        erased = connection.execute(delete(notifications).where(serial.in_(old))).rowcount
    return erased == STEP_ROWS
