"""An owner's webhook endpoints, and the log of what was delivered to each."""

import secrets
import time
from datetime import UTC, datetime

from sqlalchemy import Connection, delete, insert, select, update

from plymill.cluster.ledger.database import STEP_ROWS, AnyRow, Database, lock, newest_first
from plymill.cluster.ledger.feed import ID_PREFIX
from plymill.cluster.ledger.schema import deliveries, endpoints, notifications
from plymill.cluster.webhook import new_secret
from plymill.model.errors import ConflictError, NotFoundError
from plymill.model.feed import DeliveryPage, Endpoint, EndpointWithSecret, LoggedDelivery, Topic

MAX_ENDPOINTS = 10
# After a change, webhooks are signed with the old secret too for this long.
OVERLAP_SECONDS = 86_400

_LOG = select(deliveries, *notifications.c["serial", "position", "type"]).join(notifications)


def create(database: Database, owner: str, url: str, topic: Topic) -> EndpointWithSecret:
    """Add an endpoint. Asked for again, it is the same one."""
    with database.writing() as connection:
        lock(connection, "feed", owner)
        own = connection.execute(select(endpoints).filter_by(owner=owner)).all()
        row = next((each for each in own if (each.url, each.topic) == (url, topic)), None)
        if row is None and len(own) >= MAX_ENDPOINTS:
            raise ConflictError(f"You have {MAX_ENDPOINTS} endpoints, which is the limit.")
        new = insert(endpoints).values(
            id=secrets.token_hex(10),
            owner=owner,
            url=url,
            topic=topic,
            secret=new_secret(),
            created_at=time.time(),
        )
        row = row or connection.execute(new.returning(endpoints)).one()
    return EndpointWithSecret.model_validate(row._asdict())


def of_owner(database: Database, owner: str) -> list[Endpoint]:
    own = select(endpoints).filter_by(owner=owner).order_by(endpoints.c.created_at)
    with database.reading() as connection:
        return [Endpoint.model_validate(row._asdict()) for row in connection.execute(own)]


def change_secret(database: Database, owner: str, endpoint_id: str) -> EndpointWithSecret:
    with database.writing() as connection:
        old = _find(connection, owner, endpoint_id)
        overlap = {"old_secret": old.secret, "old_secret_until": time.time() + OVERLAP_SECONDS}
        change = update(endpoints).filter_by(id=old.id).values(secret=new_secret(), **overlap)
        row = connection.execute(change.returning(endpoints)).one()
    return EndpointWithSecret.model_validate(row._asdict())


def remove(database: Database, owner: str, endpoint_id: str) -> None:
    some = select(deliveries.c.id).filter_by(endpoint_id=endpoint_id).limit(STEP_ROWS)
    while True:
        with database.writing() as connection:
            lock(connection, "feed", owner)
            _find(connection, owner, endpoint_id)
            step = connection.execute(delete(deliveries).where(deliveries.c.id.in_(some)))
            if step.rowcount < STEP_ROWS:
                connection.execute(delete(endpoints).filter_by(id=endpoint_id))
                return


def log(
    database: Database, owner: str, endpoint_id: str, before: int | None, limit: int
) -> DeliveryPage:
    with database.reading() as connection:
        own = _LOG.where(deliveries.c.endpoint_id == _find(connection, owner, endpoint_id).id)
        rows, cursor = newest_first(connection, own, before, limit)
    return DeliveryPage(deliveries=list(map(_logged, rows)), next_cursor=cursor)


def redeliver(database: Database, owner: str, endpoint_id: str, message_id: str) -> LoggedDelivery:
    """Have a notification delivered once more, with a full round of attempts."""
    this_one = deliveries.c.id == f"{endpoint_id}_{message_id.removeprefix(ID_PREFIX)}"
    again = update(deliveries).where(this_one).values(due_at=time.time(), attempts=0)
    with database.writing() as connection:
        _find(connection, owner, endpoint_id)
        if not (message_id.isprintable() and connection.execute(again).rowcount):
            raise NotFoundError("This endpoint has no such delivery.")
        return _logged(connection.execute(_LOG.where(this_one)).one())


def _find(connection: Connection, owner: str, endpoint_id: str) -> AnyRow:
    own = select(endpoints).filter_by(owner=owner, id=endpoint_id)
    if row := endpoint_id.isalnum() and connection.execute(own).one_or_none():
        return row
    raise NotFoundError("There is no such endpoint.")


def _logged(row: AnyRow) -> LoggedDelivery:
    return LoggedDelivery(
        id=f"{ID_PREFIX}{row.position}",
        type=row.type,
        status="pending" if row.due_at is not None else "failed" if row.fault else "delivered",
        attempts=row.attempts,
        fault=row.fault,
        tried_at=row.tried_at and datetime.fromtimestamp(row.tried_at, UTC),
        due_at=row.due_at and datetime.fromtimestamp(row.due_at, UTC),
    )
