"""Speaks to a plymill server."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

from plymill.batch import Batch
from plymill.choices import Format
from plymill.connection import CONNECT_SECONDS, Connection
from plymill.record import Record


class Client:
    def __init__(self, server: str, api_key: str | None = None) -> None:
        self._connection = Connection(server, api_key)

    def close(self) -> None:
        self._connection.close()

    def submit(self, files: Sequence[tuple[str, IO[bytes]]], options: Mapping[str, Any]) -> Batch:
        """Send seekable *files* as one batch. However often it is tried, it is stored once."""
        return self._connection.fetch(
            Batch,
            "POST",
            "/v1/batches",
            params={name: value for name, value in options.items() if value is not None},
            files=[("file", file) for file in files],
            headers={"Idempotency-Key": str(uuid.uuid4())},
        )

    def batch(self, batch_id: str) -> Batch:
        return self._connection.fetch(Batch, "GET", f"/v1/batches/{batch_id}")

    def cancel(self, batch_id: str) -> None:
        with self._connection.request(
            "POST", f"/v1/batches/{batch_id}/cancel", timeout=CONNECT_SECONDS
        ):
            pass

    def finished(self, batch_id: str, after: int, limit: int) -> tuple[list[Record], int]:
        """Return some of the records that finished *after* a cursor, and the next cursor."""

        def fetch() -> tuple[list[Record], int]:
            path, query = f"/v1/batches/{batch_id}/results", {"after": after, "limit": limit}
            with self._connection.request("GET", path, params=query) as response:
                records = map(Record.model_validate_json, response.read().splitlines())
                return list(records), int(response.headers["Next-Cursor"])

        return self._connection.patiently(fetch)

    def download(self, batch_id: str, format: Format) -> Iterator[str]:
        path = f"/v1/batches/{batch_id}/results"
        with self._connection.request("GET", path, params={"format": format.value}) as response:
            yield from response.iter_text()
