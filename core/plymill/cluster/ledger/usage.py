"""Each owner's use of the cluster by day, and the allowance that the operator has given them."""

import time
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from sqlalchemy import Connection, Dialect, Executable, delete, select, text, update

from plymill.cluster.ledger.database import Database, lock, upsert
from plymill.cluster.ledger.keys import KEYLESS, active_owner
from plymill.cluster.ledger.schema import UNREAD, allowances, api_keys, batches, usage
from plymill.model.errors import InputError, LimitError, QuotaError
from plymill.model.usage import DEFAULT_DAYS, MAX_DAYS, Allowance, Amounts, Day, Usage

SECONDS_PER_DAY = 86_400
_AMOUNTS = tuple(Amounts.model_fields)


def today() -> date:
    return datetime.now(UTC).date()


def seconds_until_tomorrow() -> float:
    return SECONDS_PER_DAY - time.time() % SECONDS_PER_DAY


def add(
    connection: Connection, owner: str, amounts: Mapping[str, int], day: date | None = None
) -> None:
    if any(amounts.values()):
        row = {"owner": owner, "day": day or today(), **dict.fromkeys(_AMOUNTS, 0), **amounts}
        connection.execute(_adding(connection.dialect), row)


@lru_cache(maxsize=4)
def _adding(dialect: Dialect) -> Executable:
    new = upsert(dialect, usage)
    added = {name: usage.c[name] + new.excluded[name] for name in _AMOUNTS}
    return new.on_conflict_do_update(index_elements=["owner", "day"], set_=added)


def hand_over(connection: Connection, old_owner: str, owner: str) -> None:
    for row in connection.execute(delete(usage).filter_by(owner=old_owner).returning(usage)).all():
        add(connection, owner, {name: getattr(row, name) for name in _AMOUNTS}, row.day)


def of_owner(
    database: Database, owner: str, since: date | None = None, until: date | None = None
) -> Usage:
    until = until or today()
    since = since or until - min(timedelta(DEFAULT_DAYS - 1), until - date.min)
    if not 0 <= (until - since).days < MAX_DAYS:
        raise InputError(f"`since` must not be after `until`, nor {MAX_DAYS:,} days before it.")
    chosen = select(usage).where(usage.c.owner == owner, usage.c.day.between(since, until))
    with database.reading() as connection:
        rows = connection.execute(chosen.order_by(usage.c.day.desc())).all()
        allowance = _allowance(connection, owner)
        left = _games_left(connection, owner, allowance)
    return Usage(
        **{name: sum(getattr(row, name) for row in rows) for name in _AMOUNTS},
        since=since,
        until=until,
        days=[Day.model_validate(row._asdict()) for row in rows],
        allowance=allowance,
        games_left_today=left,
    )


def owner_names(database: Database) -> dict[str, str]:
    """Return each owner with the name and id of their first key."""
    firsts = select(api_keys).where(api_keys.c.id == api_keys.c.owner)
    with database.reading() as connection:
        rows = connection.execute(firsts.order_by(api_keys.c.created_at))
        return {KEYLESS: "(no key)"} | {row.id: f"{row.name} ({row.id})" for row in rows}


def allowance_of(database: Database, owner: str) -> Allowance:
    with database.reading() as connection:
        return _allowance(connection, owner)


def _allowance(connection: Connection, owner: str) -> Allowance:
    row = connection.execute(select(allowances).filter_by(owner=owner)).one_or_none()
    return Allowance.model_validate(row._asdict() if row else {})


def allow(database: Database, key_id: str, changes: Mapping[str, float | None]) -> Allowance:
    """Change some fields of the allowance of a key's owner, and return all of it."""
    with database.writing() as connection:
        owner = active_owner(connection, key_id)
        lock(connection, "allowance", owner)
        earlier = _allowance(connection, owner)
        allowance = earlier.model_copy(update=changes)
        values = allowance.model_dump()
        new = upsert(connection.dialect, allowances).values(owner=owner, **values)
        connection.execute(new.on_conflict_do_update(index_elements=["owner"], set_=values))
        if allowance.games_per_day != earlier.games_per_day:
            held_up = update(batches).where(batches.c.owner == owner, text(UNREAD))
            connection.execute(held_up.values(reader_until=0))
    return allowance


def games_left(connection: Connection, owner: str) -> int | None:
    return _games_left(connection, owner, _allowance(connection, owner))


def read_games_left(database: Database, owner: str) -> int | None:
    with database.reading() as connection:
        return games_left(connection, owner)


def _games_left(connection: Connection, owner: str, allowance: Allowance) -> int | None:
    if allowance.games_per_day is None:
        return None
    sent = connection.scalar(select(usage.c.games_sent).filter_by(owner=owner, day=today()))
    return max(0, allowance.games_per_day - (sent or 0))


def reserve_quota(connection: Connection, owner: str) -> int | None:
    """Return how many games *owner* may yet send today. No other transaction can use them up."""
    allowance = _allowance(connection, owner)
    if allowance.games_per_day is not None:
        lock(connection, "allowance", owner)
    return _games_left(connection, owner, allowance)


def require_quota(connection: Connection, owner: str, new_games: int) -> None:
    left = reserve_quota(connection, owner)
    if left is None or new_games <= left:
        return
    quota = _allowance(connection, owner).games_per_day or 0
    if new_games > quota:
        raise LimitError(f"These games alone are past your quota of {quota:,} a day.")
    error = QuotaError(
        f"Your quota of {quota:,} games a day has {left:,} left. It starts anew at midnight UTC."
    )
    error.retry_after = seconds_until_tomorrow()
    raise error
