"""Sets of stored openings on a server."""

from collections.abc import Iterable

from plymill.client.connection import Connection, given
from plymill.model.openings import SetList, SetSummary, checked_name


class OpeningSets:
    def __init__(self, server: Connection) -> None:
        self._server = server

    def build(
        self,
        name: str,
        positions: Iterable[str],
        *,
        depth: int | None = None,
        lines: int | None = None,
    ) -> SetSummary:
        """Start searching these FENs for a set, or join that build. It goes on after the call."""
        asked = {"positions": list(positions)} | given(depth=depth, lines=lines)
        return self._server.fetch(SetSummary, "PUT", _path(name), json=asked)

    def get(self, name: str) -> SetSummary:
        return self._server.fetch(SetSummary, "GET", _path(name))

    def all(self) -> list[SetSummary]:
        return self._server.fetch(SetList, "GET", "/v1/openings").sets

    def delete(self, name: str) -> None:
        with self._server.request("DELETE", _path(name)):
            pass


def _path(name: str) -> str:
    return f"/v1/openings/{checked_name(name)}"
