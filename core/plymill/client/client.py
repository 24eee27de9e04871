"""Speaks to a plymill server."""

import logging
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Self, Unpack

from plymill.client.bundle import bundled
from plymill.client.connection import (
    CONNECT_SECONDS,
    HOLD_SECONDS,
    POLL_SECONDS,
    Connection,
    checked_id,
    deadline_in,
    given,
    once,
)
from plymill.client.members import Members, StoredGames
from plymill.client.openings import OpeningSets
from plymill.client.puzzles import puzzles_at
from plymill.client.webhooks import Webhooks
from plymill.cluster.webhook import signing_key
from plymill.model.batch import Batch, BatchPage, batch_id_of, unread_reports
from plymill.model.choices import Format
from plymill.model.errors import DeadlineError, InputError, NotFoundError, PlymillError, SetupError
from plymill.model.feed import FeedPage
from plymill.model.position import PositionReport, PositionRequest
from plymill.model.puzzle import Puzzle
from plymill.model.record import Record
from plymill.model.usage import Usage
from plymill.planning.order import Options, Order, PositionOptions, choose, position_request
from plymill.players.profile import Profile
from plymill.reading.sources import Games, sources_of
from plymill.settings import Settings, load
from plymill.wording.language import DEFAULT_LANGUAGE

if TYPE_CHECKING:
    from plymill.client.events import Events

RECORDS_PER_REQUEST = 200
#: How long the server holds one request for a position. Between two requests, a stall can be shown.
POSITION_HOLD_SECONDS = 5.0
CHUNK_CHARACTERS = 1 << 16
_GAME_ID = re.compile(r"[0-9a-f]+-[0-9]+")

log = logging.getLogger(__name__)


class Client:
    """A plymill server. Use it in a `with` block, or `close` it.

    With no *server*, PLYMILL_SERVER and PLYMILL_API_KEY apply. Every call is safe to repeat, and
    is repeated for up to *patience* seconds while the server is away or busy. With none given
    that is two minutes, but a server that has never answered is not waited for.
    """

    def __init__(
        self,
        server: str | None = None,
        api_key: str | None = None,
        *,
        patience: float | None = None,
    ) -> None:
        if server is None:
            # The variable's key goes to the variable's server alone.
            settings = load(Settings, api_key=api_key)
            server, api_key = settings.server, settings.api_key
        if server is None:
            raise SetupError("No server is named. Give its address, or set PLYMILL_SERVER.")
        self._connection = Connection(server, api_key, patience)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    @property
    def games(self) -> StoredGames:
        return StoredGames(self._connection)

    @property
    def members(self) -> Members:
        return Members(self._connection)

    @property
    def webhooks(self) -> Webhooks:
        return Webhooks(self._connection)

    @property
    def openings(self) -> OpeningSets:
        return OpeningSets(self._connection)

    @property
    def events(self) -> "Events":
        # Events are slow to import, and nothing else here needs them.
        from plymill.client.events import Events

        return Events(self._connection)

    def submit(
        self,
        games: Games,
        *,
        name: str | None = None,
        priority: str | None = None,
        idempotency_key: str | None = None,
        webhook: str | None = None,
        webhook_secret: str | None = None,
        **options: Unpack[Options],
    ) -> Batch:
        """Send *games* as one batch, and return as soon as the server has stored them.

        A `str` is a path or a site's address: pass the text of games as bytes.
        Give your own *idempotency_key* to be safe from a crash of your program too.
        """
        if bool(webhook) != bool(webhook_secret):
            raise InputError("A webhook and the secret that signs it go together.")
        named = given(name=name or None, webhook=webhook or None, priority=priority)
        query = Order(**options).as_query() | named
        headers = once(idempotency_key)
        if webhook_secret:
            signing_key(webhook_secret)
            headers["Webhook-Secret"] = webhook_secret
        with bundled(sources_of(games, log.info, log.warning)) as file:
            return self._connection.fetch(
                Batch, "POST", "/v1/batches", params=query, files={"file": file}, headers=headers
            )

    def batch(self, batch: Batch | str) -> Batch:
        """Return the batch as it stands now."""
        return self._connection.fetch(Batch, "GET", _path(batch))

    def batches(self) -> Iterator[Batch]:
        """Yield your batches, the newest first."""
        for page in self._connection.pages(BatchPage, "/v1/batches"):
            yield from page.batches

    def wait(self, batch: Batch | str, *, timeout: float | None = None) -> Batch:
        """Return the batch once it has ended, or raise DeadlineError after *timeout* seconds."""
        deadline = deadline_in(timeout)
        while not (now := self.batch(batch)).finished_at:
            if (left := deadline - time.monotonic()) <= 0:
                raise DeadlineError(f"The batch {now.id} goes on. {now.stalled or ''}".strip())
            time.sleep(min(POLL_SECONDS, left))
        return now

    def results(
        self, batch: Batch | str, *, on_progress: Callable[[Batch], object] | None = None
    ) -> Iterator[Record]:
        """Yield the records in input order, each as soon as it and all before it have ended."""
        early: dict[int, Record] = {}
        cursor = yielded = 0
        while True:
            now = self.batch(batch)
            if now.error:
                raise InputError(now.error)
            while yielded + len(early) < now.games.total - now.games.pending:
                records, cursor = self._connection.patiently(partial(self._ended, now, cursor))
                early |= {record.index: record for record in records if record.index >= yielded}
                while yielded in early:
                    yield early.pop(yielded)
                    yielded += 1
                if not records:
                    break
            if on_progress:
                on_progress(now)
            # A retry can take a failed game back between the two requests.
            if now.finished_at and yielded == now.games.total:
                yield from (report.record for report in unread_reports(now))
                return
            time.sleep(POLL_SECONDS)

    def download(
        self, batch: Batch | str, format: str, language: str = DEFAULT_LANGUAGE
    ) -> Iterator[str]:
        """Yield the batch's report as it stands, in pieces of text."""
        path, query = f"{_path(batch)}/results", {"format": choose(Format, "format", format).value}
        if language != DEFAULT_LANGUAGE:
            query["language"] = language
        # Through a file, so that an answer that breaks off can be asked for again.
        with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as copy:

            def attempt() -> None:
                copy.seek(0)
                copy.truncate()
                with self._connection.request("GET", path, params=query) as response:
                    copy.writelines(response.iter_text())

            self._connection.patiently(attempt)
            copy.seek(0)
            yield from iter(partial(copy.read, CHUNK_CHARACTERS), "")

    def profile(self, batch: Batch | str, player: str) -> Profile:
        """Return the profile of one of the batch's players, from the games that are done."""
        path = f"{_path(batch)}/profile"
        return self._connection.fetch(Profile, "GET", path, params={"player": player})

    def prioritise(self, batch: Batch | str, priority: str) -> Batch:
        """Make the batch's priority among your own `high`, `normal` or `low`."""
        return self._connection.fetch(Batch, "PATCH", _path(batch), params={"priority": priority})

    def pause(self, batch: Batch | str) -> Batch:
        """Start no more of the batch's games until `resume`."""
        return self._connection.fetch(Batch, "POST", f"{_path(batch)}/pause")

    def resume(self, batch: Batch | str) -> Batch:
        return self._connection.fetch(Batch, "POST", f"{_path(batch)}/resume")

    def usage(self, *, since: date | None = None, until: date | None = None) -> Usage:
        """Return your games, positions and nodes by day, by default for the last 30 days."""
        days = given(since=since, until=until)
        return self._connection.fetch(Usage, "GET", "/v1/usage", params=days)

    def feed(self, after: int = 0) -> FeedPage:
        """Return the next ends of games and batches. Pass the answer's `cursor` the next time."""
        return self._connection.fetch(FeedPage, "GET", "/v1/feed", params={"after": after})

    def reanalyse(
        self,
        batch: Batch | str,
        *,
        preset: str | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        lines: int | None = None,
    ) -> Batch:
        """Search an ended batch again with the server's present engine, by default as before."""
        query = given(preset=preset, depth=depth, nodes=nodes, lines=lines)
        return self._connection.fetch(Batch, "POST", f"{_path(batch)}/reanalyse", params=query)

    def cancel(self, batch: Batch | str) -> Batch:
        """Stop the unfinished games and the reading of the upload, and keep the rest."""
        return self._connection.fetch(Batch, "POST", f"{_path(batch)}/cancel")

    def retry(self, batch: Batch | str) -> Batch:
        """Go on with the games that failed or were cancelled, and with what was left unread."""
        return self._connection.fetch(Batch, "POST", f"{_path(batch)}/retry")

    def delete(self, batch: Batch | str) -> None:
        """Erase the batch and its games, if they are still there."""
        with suppress(NotFoundError):
            self._connection.send("DELETE", _path(batch))

    def analyse_game(
        self, game: Games, *, timeout: float | None = None, **options: Unpack[Options]
    ) -> Record:
        """Return the record of one game, which is searched ahead of all batches.

        A `str` is the game's text, and never a path or an address: for those, pass a `Path`.
        After *timeout* seconds the game is cancelled, and DeadlineError is raised.
        """
        query, deadline = Order(**options).as_query(), deadline_in(timeout)
        with bundled(sources_of(game, log.info, log.warning, str_is_text=True)) as file:
            record = self._connection.fetch(
                Record, "POST", "/v1/games", params=query, files={"file": file}, headers=once()
            )
        while record.status == "pending" and (left := deadline - time.monotonic()) > 0:
            wait = {"wait": min(HOLD_SECONDS, left)}
            record = self._connection.fetch(Record, "GET", f"/v1/games/{record.id}", params=wait)
        if record.status == "pending":
            self._abandon(batch_id_of(str(record.id)))
            raise DeadlineError("The server did not finish the game in time.")
        return record

    def analyse_position(
        self,
        fen: str | None = None,
        *,
        timeout: float | None = None,
        **options: Unpack[PositionOptions],
    ) -> PositionReport:
        """Return the best lines in a position, or raise DeadlineError after *timeout* seconds."""
        return self._position(position_request(fen, options), deadline_in(timeout))

    def puzzles(
        self, of: Batch | Record | str, *, player: str | None = None, timeout: float | None = None
    ) -> Iterator[Puzzle]:
        """Yield the puzzles of a batch or of a stored game, from one *player*'s errors or all.

        The server searches for them on the first call. After *timeout* seconds it goes on, but
        DeadlineError is raised.
        """
        name = str(of if isinstance(of, str) else of.id)
        path = f"/v1/games/{name}" if _GAME_ID.fullmatch(name) else _path(name)
        return puzzles_at(self._connection, path, given(player=player), timeout)

    def _position(
        self,
        request: PositionRequest,
        deadline: float,
        on_stall: Callable[[str | None], None] = lambda _: None,
    ) -> PositionReport:
        body = request.model_dump(mode="json", exclude_defaults=True)
        fetch = partial(self._connection.fetch, PositionReport)
        report = fetch("POST", "/v1/positions", json=body, headers=once())
        while report.status == "pending" and (left := deadline - time.monotonic()) > 0:
            wait = {"wait": min(POSITION_HOLD_SECONDS, left)}
            report = fetch("GET", f"/v1/positions/{report.id}", params=wait)
            on_stall(report.stalled)
        if report.status == "pending":
            self._try_briefly("DELETE", f"/v1/positions/{report.id}")
            cause = report.stalled or ""
            raise DeadlineError(f"The server did not finish the position in time. {cause}".strip())
        return report

    def _abandon(self, batch: Batch | str) -> bool:
        """Try once to cancel a batch that nobody waits for, and return whether that worked."""
        return self._try_briefly("POST", f"{_path(batch)}/cancel")

    def _try_briefly(self, method: str, path: str) -> bool:
        try:
            with self._connection.request(method, path, timeout=CONNECT_SECONDS):
                return True
        except PlymillError:
            return False

    def _ended(self, batch: Batch, after: int) -> tuple[list[Record], int]:
        """Return some of the records that ended *after* a cursor, and the next cursor."""
        query = {"after": after, "limit": RECORDS_PER_REQUEST}
        with self._connection.request("GET", f"{_path(batch)}/results", params=query) as response:
            records = map(Record.model_validate_json, response.read().splitlines())
            return list(records), int(response.headers["Next-Cursor"])


def _path(batch: Batch | str) -> str:
    return f"/v1/batches/{checked_id(batch.id if isinstance(batch, Batch) else batch, 'batch')}"
