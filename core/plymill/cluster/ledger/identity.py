"""The ids of batches and events, and knowing a request that is sent again."""

import secrets
from dataclasses import dataclass

from sqlalchemy import Connection, Table, select

from plymill.model.errors import ConflictError


@dataclass(frozen=True, slots=True)
class Once:
    """An idempotency key, and what tells its request from any other."""

    key: str | None = None
    digest: str | None = None

    def columns(self) -> dict[str, str | None]:
        return {"idempotency_key": self.key, "request_digest": self.digest}

    def earlier_id(self, connection: Connection, table: Table, owner: str) -> str | None:
        """Return the id of the row that an earlier sending of this very request made."""
        if self.key is None:
            return None
        earlier = connection.execute(
            select(table.c.id, table.c.request_digest).where(
                table.c.owner == owner, table.c.idempotency_key == self.key
            )
        ).one_or_none()
        if earlier and earlier.request_digest != self.digest:
            raise ConflictError("This Idempotency-Key has been used for another request.")
        return earlier.id if earlier else None


NO_KEY = Once()


def new_id() -> str:
    return secrets.token_hex(10)
