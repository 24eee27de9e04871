"""A service's stored games and its members, on a server."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from urllib.parse import quote

from plymill.client.connection import Connection, checked_id, given
from plymill.client.puzzles import puzzles_at
from plymill.model.errors import NotFoundError
from plymill.model.members import Erasure, GamePage, Link, ListedGame
from plymill.model.puzzle import Puzzle
from plymill.model.record import Record
from plymill.players.profile import Profile

GAMES_PER_REQUEST = 200


class StoredGames:
    """A *game* is named by the `id` that the server gave it."""

    def __init__(self, server: Connection) -> None:
        self._server = server

    def find(
        self,
        *,
        member: str | None = None,
        game_id: str | None = None,
        batch: str | None = None,
        status: str | None = None,
        since: datetime | None = None,
    ) -> Iterator[ListedGame]:
        """Yield your games from all batches, the newest first. *game_id* is your own id."""
        query = given(member=member, game_id=game_id, batch=batch, status=status, since=since)
        for page in self._server.pages(GamePage, "/v1/games", limit=GAMES_PER_REQUEST, **query):
            yield from page.games

    def get(
        self,
        game: str,
        *,
        model: str | None = None,
        language: str | None = None,
        rating_scale: str | None = None,
    ) -> Record:
        query = given(model=model, language=language, rating_scale=rating_scale)
        return self._server.fetch(Record, "GET", _game_path(game), params=query)

    def link(self, game: str, *, seconds: int | None = None) -> str:
        """Return an address that shows the game without a key, by default for a day."""
        return _link(self._server, game=game, seconds=seconds)

    def erase(self, game: str) -> Erasure:
        """Erase the game, if it is still there."""
        with suppress(NotFoundError):
            return self._server.fetch(Erasure, "DELETE", _game_path(game))
        return Erasure(status="done")


class Members:
    def __init__(self, server: Connection) -> None:
        self._server = server

    def profile(self, member: str) -> Profile:
        return self._server.fetch(Profile, "GET", f"{_member_path(member)}/profile")

    def puzzles(self, member: str, *, timeout: float | None = None) -> Iterator[Puzzle]:
        """Yield the puzzles in the member's errors, from the newest games back."""
        return puzzles_at(self._server, _member_path(member), {}, timeout)

    def link(self, member: str, *, seconds: int | None = None) -> str:
        """Return an address that shows the member's profile without a key, by default for a day."""
        return _link(self._server, member=member, seconds=seconds)

    def erase(self, member: str) -> Erasure:
        return self._server.fetch(Erasure, "DELETE", _member_path(member))


def _link(server: Connection, **query: object) -> str:
    return server.address(server.fetch(Link, "POST", "/v1/links", params=given(**query)).path)


def _game_path(game: str) -> str:
    return f"/v1/games/{checked_id(game, 'game')}"


def _member_path(member: str) -> str:
    # A bare dot would be read as a step in the path.
    return f"/v1/members/{quote(member, safe='').replace('.', '%2E')}"
