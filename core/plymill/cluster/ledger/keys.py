"""API keys. Only their digests are stored, so a copy of the database lets nobody in."""

import hashlib
import secrets
import time
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, insert, select, update

from plymill.cluster.ledger.database import AnyRow, Database
from plymill.cluster.ledger.schema import api_keys, logins
from plymill.model.errors import ConflictError, NotFoundError

#: Owns what is sent before the first key is made.
KEYLESS = ""
LOGIN_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True, slots=True)
class Key:
    id: str
    name: str
    created_at: float
    revoked_at: float | None


@dataclass(frozen=True, slots=True)
class Login:
    owner: str
    key_name: str


def create(database: Database, name: str, succeeds: str | None = None) -> tuple[str, str]:
    """Return a new key's id, and the key itself, which cannot be had again."""
    key_id = secrets.token_hex(4)
    secret = f"plymill_{key_id}_{secrets.token_hex(24)}"
    with database.writing() as connection:
        owner = _find(connection, succeeds).owner if succeeds else key_id
        connection.execute(
            insert(api_keys).values(
                id=key_id, owner=owner, name=name, digest=_digest(secret), created_at=time.time()
            )
        )
    return key_id, secret


def revoke(database: Database, key_id: str) -> None:
    with database.writing() as connection:
        _find(connection, key_id)
        connection.execute(
            update(api_keys)
            .where(api_keys.c.id == key_id)
            .values(revoked_at=func.coalesce(api_keys.c.revoked_at, time.time()))
        )


def _find(connection: Connection, key_id: str) -> AnyRow:
    key = connection.execute(select(api_keys).where(api_keys.c.id == key_id)).one_or_none()
    if key is None:
        raise NotFoundError("No key has this id. `plymill keys list` shows them.")
    return key


def active_owner(connection: Connection, key_id: str) -> str:
    key = _find(connection, key_id)
    if key.revoked_at:
        raise ConflictError(f"The key {key_id} has been revoked. Choose an active one.")
    return str(key.owner)


def any_made(database: Database) -> bool:
    """Say whether a key was ever made. Revoking the last one must not open the server."""
    with database.reading() as connection:
        return connection.scalar(select(api_keys.c.id).limit(1)) is not None


def all_keys(database: Database) -> list[Key]:
    with database.reading() as connection:
        rows = connection.execute(select(api_keys).order_by(api_keys.c.created_at))
        return [Key(row.id, row.name, row.created_at, row.revoked_at) for row in rows]


def owner_of(database: Database, secret: str) -> str | None:
    key = _valid_key(database, secret)
    return key.owner if key else None


def log_in(database: Database, secret: str) -> str | None:
    """Return a token that stands for the key in a browser, or None if the key is no good."""
    if (key := _valid_key(database, secret)) is None:
        return None
    token, now = secrets.token_hex(24), time.time()
    with database.writing() as connection:
        connection.execute(delete(logins).where(logins.c.expires_at < now))
        connection.execute(
            insert(logins).values(
                digest=_digest(token), key_id=key.id, expires_at=now + LOGIN_SECONDS
            )
        )
    return token


def login_of(database: Database, token: str) -> Login | None:
    with database.reading() as connection:
        row = connection.execute(
            select(api_keys.c.owner, api_keys.c.name)
            .join_from(logins, api_keys)
            .where(logins.c.digest == _digest(token), logins.c.expires_at > time.time())
            .where(api_keys.c.revoked_at.is_(None))
        ).one_or_none()
    return Login(row.owner, row.name) if row else None


def log_out(database: Database, token: str) -> None:
    if login_of(database, token):
        with database.writing() as connection:
            connection.execute(delete(logins).where(logins.c.digest == _digest(token)))


def _valid_key(database: Database, secret: str) -> AnyRow | None:
    valid = select(api_keys).filter_by(digest=_digest(secret), revoked_at=None)
    with database.reading() as connection:
        return connection.execute(valid).one_or_none()


def _digest(secret: str) -> str:
    # A key has 192 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
