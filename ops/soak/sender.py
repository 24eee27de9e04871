"""A careful client, which keeps the cluster supplied and never sends a batch twice."""

import json
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import httpx

from ops.harness.cluster import Cluster, Json
from ops.harness.waiting import wait_for

PAUSE_SECONDS = 0.5
PATIENCE_SECONDS = 600
OUTAGES = (httpx.codes.SERVICE_UNAVAILABLE, httpx.codes.INSUFFICIENT_STORAGE)


class Sender:
    most_pending = 3

    def __init__(self, cluster: Cluster, name: str, batches: Iterator[str]) -> None:
        #: Each batch's games, by its id.
        self.sent: dict[str, str] = {}
        self._batches = batches
        self._done: dict[str, int] = {}
        self._pending: list[str] = []
        key = cluster.new_key(name)
        self._http = httpx.Client(base_url=cluster.url, headers=key, trust_env=False, timeout=5)

    @property
    def games_done(self) -> int:
        return sum(self._done.copy().values())

    def run(self, stop: threading.Event) -> None:
        """Send until *stop*, and return when all that was sent has ended."""
        while self._pending or not stop.is_set():
            while len(self._pending) < self.most_pending and not stop.is_set():
                self._send(next(self._batches))
            for batch_id in self._pending.copy():
                batch = self._call("GET", f"/v1/batches/{batch_id}").json()
                self._done[batch_id] = batch["games"]["done"]
                if batch["finished_at"]:
                    self._pending.remove(batch_id)
            time.sleep(PAUSE_SECONDS)

    def records(self) -> list[Json]:
        pages = (self._call("GET", f"/v1/batches/{batch}/results") for batch in self.sent)
        return [json.loads(line) for page in pages for line in page.content.splitlines()]

    def has_other_batches(self) -> bool:
        """Say whether a batch that was sent again after a fault was stored twice."""
        listed: set[str] = set()
        cursor: dict[str, str] = {}
        while True:
            page = self._call("GET", "/v1/batches", params=cursor).json()
            listed |= {batch["id"] for batch in page["batches"]}
            if not page["next_cursor"]:
                return bool(listed - self.sent.keys())
            cursor = {"cursor": page["next_cursor"]}

    def _send(self, games: str) -> None:
        batch_id = self._store(games, {"Idempotency-Key": str(uuid.uuid4())})
        self._pending.append(batch_id)
        self.sent[batch_id] = games

    def _store(self, games: str, headers: dict[str, str]) -> str:
        return str(self._call("POST", "/v1/batches", content=games, headers=headers).json()["id"])

    def _call(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Try again after the answers that an outage explains, and raise at any other error."""

        def attempt() -> httpx.Response | None:
            with suppress(httpx.TransportError):
                answer = self._http.request(method, path, **options)
                if answer.status_code not in OUTAGES:
                    return answer.raise_for_status()
            return None

        return wait_for(attempt, f"an answer to {method} {path}", PATIENCE_SECONDS, PAUSE_SECONDS)


class LiveSender(Sender):
    """Sends live games, one at a time. Each is a batch of its own."""

    most_pending = 1

    def _store(self, games: str, headers: dict[str, str]) -> str:
        game = self._call("POST", "/v1/games", content=games, headers=headers).json()
        return str(game["id"].rpartition("-")[0])
