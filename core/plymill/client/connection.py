"""Requests to a plymill server: the key, retries, and its refusals as errors."""

import math
import random
import re
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel

from plymill.cluster.listening import is_loopback
from plymill.model import errors
from plymill.model.errors import PlymillError, QuotaError, SetupError, UnavailableError
from plymill.model.retry import Fault, retry, retry_after

POLL_SECONDS = 0.5
#: How long the server holds one request that waits. Proxies often cut at 60 seconds.
HOLD_SECONDS = 25.0
TIMEOUT_SECONDS = 120.0
CONNECT_SECONDS = 10.0
#: How long a server that has answered before may be away or busy, as it is during a restart.
PATIENCE_SECONDS = 120.0
FIRST_RETRY_SECONDS = 0.25
LONGEST_RETRY_SECONDS = 4.0
#: For a server that takes connections but has never answered: the first answer can be lost too.
FIRST_CONTACT_TRIES = 3

#: What a status means from plymill itself. Any other is a SetupError.
ERRORS: dict[int, type[PlymillError]] = {
    404: errors.NotFoundError,
    409: errors.ConflictError,
    422: errors.InputError,
}
#: What a status means even from a proxy in front of it.
PROXY_ERRORS: dict[int, type[PlymillError]] = {
    413: errors.LimitError,
    429: QuotaError,
    502: UnavailableError,
    503: UnavailableError,
    504: UnavailableError,
    507: errors.StorageFullError,
}

Answer = TypeVar("Answer")
Document = TypeVar("Document", bound=BaseModel)


class Connection:
    def __init__(
        self, server: str, api_key: str | None = None, patience: float | None = None
    ) -> None:
        url = _parse(server)
        if api_key and not (api_key.isascii() and api_key.strip().isprintable()):
            raise SetupError("The API key holds characters that no key has.")
        self._name = str(url.copy_with(userinfo=b""))
        self._patience = PATIENCE_SECONDS if patience is None else patience
        # Until it has answered, the address may well be wrong. A caller's own patience overrules.
        self._is_worth_waiting_for = patience is not None
        self._is_here = is_loopback(url.host)
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {api_key.strip()}"} if api_key else {},
            timeout=httpx.Timeout(TIMEOUT_SECONDS, connect=CONNECT_SECONDS),
            # A proxy's loopback is not ours.
            trust_env=not self._is_here,
        )

    def close(self) -> None:
        self._http.close()

    def fetch(self, kind: type[Document], method: str, path: str, **request: Any) -> Document:
        """Return the JSON answer to a request that is safe to repeat."""
        return self._ask(kind.model_validate_json, method, path, **request)

    def pages(self, kind: type[Document], path: str, **query: object) -> Iterator[Document]:
        while True:
            page = self.fetch(kind, "GET", path, params=query)
            yield page
            query["cursor"] = getattr(page, "next_cursor", None)
            if query["cursor"] is None:
                return

    def address(self, path: str) -> str:
        return self._name.rstrip("/") + path

    def send(self, method: str, path: str, **request: Any) -> bytes:
        """Return the body of the answer to a request that is safe to repeat."""
        return self._ask(bytes, method, path, **request)

    def _ask(
        self, parse: Callable[[bytes], Answer], method: str, path: str, **request: Any
    ) -> Answer:
        def attempt() -> Answer:
            with self.request(method, path, **request) as response:
                return parse(response.read())

        return self.patiently(attempt)

    def patiently(self, fetch: Callable[[], Answer]) -> Answer:
        """Repeat *fetch* while the server is away or busy, and there is patience left."""
        return retry(fetch, backoff=_backoff, patience=self._patience, gives_up=self._seems_wrong)

    def _seems_wrong(self, fault: Fault, failures: int) -> bool:
        """Say whether the address is likely wrong, so that waiting would not help."""
        is_unreached = isinstance(fault.__cause__, httpx.ConnectError | httpx.ConnectTimeout)
        return not self._is_worth_waiting_for and (is_unreached or failures >= FIRST_CONTACT_TRIES)

    @contextmanager
    def request(self, method: str, path: str, **request: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **request) as response:
                self._is_worth_waiting_for = True
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except httpx.RequestError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            hint = " Is `plymill up` running?" * (self._is_here and not self._is_worth_waiting_for)
            raise UnavailableError(f"No answer from {self._name}: {cause}.{hint}") from error
        except (ValueError, KeyError) as error:
            raise SetupError(f"{self._name} does not answer as a plymill server.") from error

    def _refusal(self, response: httpx.Response) -> Exception:
        response.read()
        is_problem = response.headers.get("content-type") == "application/problem+json"
        status = f"{self._name} answered {response.status_code} {response.reason_phrase}."
        detail = str(response.json()["detail"]) if is_problem else status
        known = PROXY_ERRORS | ERRORS if is_problem else PROXY_ERRORS
        error = known.get(response.status_code, SetupError)(detail)
        if isinstance(error, Fault):
            error.retry_after = retry_after(response.headers.get("retry-after", ""))
        return error


def once(key: str | None = None) -> dict[str, str]:
    """Return the header under which a request runs once, however often it is sent."""
    # Any text will do as a key, though a header takes ASCII alone.
    return {"Idempotency-Key": quote(key) if key else str(uuid.uuid4())}


def given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def checked_id(text: str, noun: str) -> str:
    """Return an id that can be put into a path."""
    if not re.fullmatch("[A-Za-z0-9_-]+", text):
        raise errors.NotFoundError(f"No {noun} has the id {text!r}.")
    return text


def deadline_in(seconds: float | None) -> float:
    return math.inf if seconds is None else time.monotonic() + seconds


def _backoff(failures: int) -> float:
    # Clients that lost a server together should not all come back at once.
    return min(FIRST_RETRY_SECONDS * failures**2, LONGEST_RETRY_SECONDS) * random.uniform(0.5, 1)


def _parse(server: str) -> httpx.URL:
    try:
        url = httpx.URL(server if "://" in server else f"http://{server}")
        if url.scheme in ("http", "https") and url.host:
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    raise SetupError("The server must be an address such as http://127.0.0.1:8000.")
