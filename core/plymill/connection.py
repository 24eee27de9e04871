"""Requests to a plymill server: the key, retries, and its refusals as errors."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel

from plymill.errors import InputError, SetupError, UnavailableError
from plymill.listening import is_loopback

TIMEOUT_SECONDS = 120.0
CONNECT_SECONDS = 10.0
#: How long a server that has answered before may be away, as it is during a restart.
PATIENCE_SECONDS = 120.0
RETRY_SECONDS = 1.0

Answer = TypeVar("Answer")
Document = TypeVar("Document", bound=BaseModel)


class Connection:
    def __init__(self, server: str, api_key: str | None = None) -> None:
        url = _parse(server)
        if api_key and not (api_key.isascii() and api_key.strip().isprintable()):
            raise SetupError("The API key holds characters that no key has.")
        self._name = str(url.copy_with(userinfo=b""))
        self._has_answered = False
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {api_key.strip()}"} if api_key else {},
            timeout=httpx.Timeout(TIMEOUT_SECONDS, connect=CONNECT_SECONDS),
            # A proxy's loopback is not ours.
            trust_env=not is_loopback(url.host),
        )

    def close(self) -> None:
        self._http.close()

    def fetch(self, kind: type[Document], method: str, path: str, **request: Any) -> Document:
        """Return the JSON answer to a request that is safe to repeat."""

        def attempt() -> Document:
            with self.request(method, path, **request) as response:
                return kind.model_validate_json(response.read())

        return self.patiently(attempt)

    def patiently(self, fetch: Callable[[], Answer]) -> Answer:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return fetch()
            except UnavailableError:
                if not self._has_answered or time.monotonic() > deadline:
                    raise
                time.sleep(RETRY_SECONDS)

    @contextmanager
    def request(self, method: str, path: str, **request: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **request) as response:
                self._has_answered = True
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except httpx.RequestError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise UnavailableError(f"No answer from {self._name}: {cause}.") from error
        except (ValueError, KeyError) as error:
            raise SetupError(f"{self._name} does not answer as a plymill server.") from error

    def _refusal(self, response: httpx.Response) -> Exception:
        response.read()
        is_problem = response.headers.get("content-type") == "application/problem+json"
        status = f"{self._name} answered {response.status_code} {response.reason_phrase}."
        detail = str(response.json()["detail"]) if is_problem else status
        if response.status_code in (502, 503, 504):
            return UnavailableError(detail)
        return InputError(detail) if response.status_code in (413, 422) else SetupError(detail)


def _parse(server: str) -> httpx.URL:
    try:
        url = httpx.URL(server if "://" in server else f"http://{server}")
        if url.scheme in ("http", "https") and url.host:
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    raise SetupError("The server must be an address such as http://127.0.0.1:8000.")
