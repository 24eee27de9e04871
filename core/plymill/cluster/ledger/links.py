"""Links that show one game or one member's profile to somebody without a key."""

import secrets
import time

from sqlalchemy import delete, insert, select

from plymill.cluster.ledger.database import STEP_ROWS, AnyRow, Database, unlocked
from plymill.cluster.ledger.keys import Caller, digest, is_valid
from plymill.cluster.ledger.schema import api_keys, links
from plymill.model.errors import NotFoundError


def create(
    database: Database, caller: Caller, expires_at: float, game: str | None, member: str | None
) -> str:
    """Return the link's token, which cannot be had again."""
    token = secrets.token_hex(24)
    with database.writing() as connection:
        connection.execute(
            insert(links).values(
                digest=digest(token),
                owner=caller.owner,
                key_id=caller.key_id,
                game=game,
                member=member,
                expires_at=expires_at,
            )
        )
    return token


def find(database: Database, token: str) -> AnyRow:
    """Return a link that has not expired, and whose key still works."""
    with database.reading() as connection:
        link = connection.execute(
            select(links)
            .outerjoin(api_keys)
            .where(links.c.digest == digest(token), links.c.expires_at > time.time(), is_valid())
        ).one_or_none()
    if link is None:
        raise NotFoundError("This link has expired, or never was one.")
    return link


def expire(database: Database) -> bool:
    """Erase some links that have expired, and say whether there may be more."""
    old = unlocked(select(links.c.digest).where(links.c.expires_at < time.time()).limit(STEP_ROWS))
    with database.writing() as connection:
        erased = connection.execute(delete(links).where(links.c.digest.in_(old))).rowcount
    return erased == STEP_ROWS
