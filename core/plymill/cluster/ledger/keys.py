"""API keys. Only their digests are stored, so a copy of the database lets nobody in."""

import hashlib
import secrets
import time
from collections.abc import Collection
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, delete, func, insert, select, update

from plymill.cluster.ledger.database import AnyRow, Database
from plymill.cluster.ledger.schema import api_keys, logins
from plymill.model.errors import ConflictError, NotFoundError

#: Owns what is sent before the first key is made.
KEYLESS = ""
LOGIN_SECONDS = 30 * 24 * 3600


class Scope(StrEnum):
    READ = "read"
    SUBMIT = "submit"
    MANAGE = "manage"


@dataclass(frozen=True, slots=True)
class Key:
    id: str
    name: str
    created_at: float
    revoked_at: float | None
    expires_at: float | None
    scopes: str

    @property
    def state(self) -> str:
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at and self.expires_at <= time.time() else "active"


@dataclass(frozen=True, slots=True)
class Caller:
    owner: str = KEYLESS
    key_id: str | None = None
    key_name: str | None = None
    scopes: Collection[str] = tuple(Scope)


def create(
    database: Database,
    name: str,
    succeeds: str | None = None,
    scopes: Collection[Scope] = (),
    expires_at: float | None = None,
) -> tuple[str, str]:
    """Return a new key's id, and the key itself, which cannot be had again.

    With no *scopes* it has those of the key that it *succeeds*, or else all.
    """
    key_id = secrets.token_hex(4)
    secret = f"plymill_{key_id}_{secrets.token_hex(24)}"
    with database.writing() as connection:
        old = _find(connection, succeeds) if succeeds else None
        scopes = scopes or (old.scopes.split() if old else tuple(Scope))
        connection.execute(
            insert(api_keys).values(
                id=key_id,
                owner=old.owner if old else key_id,
                name=name,
                digest=digest(secret),
                created_at=time.time(),
                scopes=" ".join(each for each in Scope if each in scopes),
                expires_at=expires_at,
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
        return [Key(*(getattr(row, each.name) for each in fields(Key))) for row in rows]


def is_valid() -> ColumnElement[bool]:
    has_expired = api_keys.c.expires_at <= time.time()
    return api_keys.c.revoked_at.is_(None) & (api_keys.c.expires_at.is_(None) | ~has_expired)


def caller_with(database: Database, secret: str) -> Caller | None:
    return _caller(database, select(api_keys).filter_by(digest=digest(secret)))


def log_in(database: Database, secret: str) -> str | None:
    """Return a token that stands for the key in a browser, or None if the key is no good."""
    if (caller := caller_with(database, secret)) is None:
        return None
    token, now = secrets.token_hex(24), time.time()
    with database.writing() as connection:
        connection.execute(delete(logins).where(logins.c.expires_at < now))
        connection.execute(
            insert(logins).values(
                digest=digest(token), key_id=caller.key_id, expires_at=now + LOGIN_SECONDS
            )
        )
    return token


def login_of(database: Database, token: str) -> Caller | None:
    is_current = (logins.c.digest == digest(token)) & (logins.c.expires_at > time.time())
    return _caller(database, select(api_keys).join(logins).where(is_current))


def log_out(database: Database, token: str) -> None:
    if login_of(database, token):
        with database.writing() as connection:
            connection.execute(delete(logins).where(logins.c.digest == digest(token)))


def _caller(database: Database, key: Select[*tuple[Any, ...]]) -> Caller | None:
    with database.reading() as connection:
        row = connection.execute(key.where(is_valid())).one_or_none()
    return Caller(row.owner, row.id, row.name, row.scopes.split()) if row else None


def digest(secret: str) -> str:
    # A key has 192 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
