"""Sets of stored openings on a server."""

import os
from collections.abc import Iterable
from pathlib import Path

from plymill.client.connection import Connection, given
from plymill.model.errors import InputError
from plymill.model.openings import SetList, SetSummary, checked_name
from plymill.planning.opening_file import set_in
from plymill.reading.unpack import Content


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

    def upload(self, name: str, file: str | os.PathLike[str] | bytes) -> SetSummary:
        """Send an exported set, as a path or as its bytes. It replaces any set of this *name*."""
        packed = file if isinstance(file, bytes) else _read(Path(file).expanduser())
        return self._server.fetch(SetSummary, "PUT", f"{_path(name)}/file", content=packed)

    def export(self, name: str) -> bytes:
        """Return the set as a file, which `upload` and `plymill openings import` take."""
        return self._server.send("GET", f"{_path(name)}/file")

    def get(self, name: str) -> SetSummary:
        return self._server.fetch(SetSummary, "GET", _path(name))

    def all(self) -> list[SetSummary]:
        return self._server.fetch(SetList, "GET", "/v1/openings").sets

    def delete(self, name: str) -> None:
        with self._server.request("DELETE", _path(name)):
            pass


def _path(name: str) -> str:
    return f"/v1/openings/{checked_name(name)}"


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return set_in(Content(file.read))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
