"""Requests to one site: to its own host alone, under our name, and paused after a 429."""

import math
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from importlib.metadata import version
from typing import IO, ClassVar, TypeVar

import httpx

from plymill.model.errors import InputError, LimitError, SetupError, UnavailableError
from plymill.model.game import Game, Notice
from plymill.model.record import Record
from plymill.model.retry import retry, retry_after
from plymill.reading.limits import MIB
from plymill.settings import SiteSettings, load

TIMEOUT = httpx.Timeout(60.0, connect=10.0)
#: Tries in a row that may bring nothing new.
MAX_TRIES = 3
RETRY_SECONDS = 2.0
MAX_REDIRECTS = 3
# A bullet player's month on Chess.com, or a whole Olympiad, is some tens of MiB.
MAX_DOCUMENT_BYTES = 128 * MIB

Tell = Callable[[str], None]
Answer = TypeVar("Answer")

GAMES_PER_NOTE = 500


@dataclass(frozen=True, slots=True)
class Host:
    title: str
    url: httpx.URL
    #: The least wait after a 429.
    pause_seconds: float


class MissingError(InputError):
    """The site has nothing at this path."""


class UnexpectedError(UnavailableError):
    """An answer that is not what the site's documents describe."""


class TransientError(UnavailableError):
    """A fault that another try may not meet."""


# When each host may be asked again. It outlives a session, so that a process which gave up
# does not come back too soon.
_paused_until: dict[httpx.URL, float] = {}


class Session:
    #: What carries the requests. None is the network, through any proxy that is set.
    transport: ClassVar[httpx.BaseTransport | None] = None

    def __init__(self, host: Host, tell: Tell, longest_pause: float) -> None:
        self._host = host
        self._tell = tell
        self._longest_pause = longest_pause
        contact = load(SiteSettings).contact
        agent = f"plymill/{version('plymill')}" + (f" (contact: {contact})" if contact else "")
        self._http = httpx.Client(
            headers={"User-Agent": agent}, timeout=TIMEOUT, transport=self.transport
        )

    def close(self) -> None:
        self._http.close()

    def document(self, path: str, accept: str, query: Mapping[str, str] | None = None) -> bytes:
        def attempt() -> bytes:
            body = bytearray()
            with self._get(path, accept, query or {}) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    self._refuse_oversized(len(body))
            return bytes(body)

        return self.retrying(attempt)

    def chunks(self, path: str, accept: str) -> Generator[bytes]:
        """Yield a stream's bytes as they come, for as long as it stays open."""
        with self._get(path, accept, {}) as response:
            yield from response.iter_bytes()

    def lines(self, path: str, query: Mapping[str, str]) -> Generator[bytes]:
        """Yield the whole lines of an NDJSON stream, without the blank ones that keep it alive."""
        line = bytearray()
        with self._get(path, "application/x-ndjson", query) as response:
            for chunk in response.iter_bytes():
                *ends, rest = chunk.split(b"\n")
                for end in ends:
                    if whole := (line + end).strip():
                        yield bytes(whole)
                    line.clear()
                line += rest
                self._refuse_oversized(len(line))
        if line.strip():
            raise TransientError(f"{self._host.title} stopped in the middle of a game.")

    def retrying(
        self, attempt: Callable[[], Answer], progress: Callable[[], int] = lambda: 0
    ) -> Answer:
        """Repeat *attempt* through transient faults, for as long as its *progress* grows."""
        return retry(
            attempt,
            on=(TransientError,),
            backoff=lambda failures: RETRY_SECONDS * failures,
            gives_up=lambda _, failures: failures == MAX_TRIES,
            progress=progress,
        )

    def unexpected(self) -> UnexpectedError:
        return UnexpectedError(f"{self._host.title} does not answer as its documents say.")

    @contextmanager
    def _get(self, path: str, accept: str, query: Mapping[str, str]) -> Iterator[httpx.Response]:
        self._wait_out_pause()
        url = self._host.url.copy_with(path=path).copy_merge_params(dict(query))
        try:
            for _ in range(MAX_REDIRECTS + 1):
                request = self._http.build_request("GET", url, headers={"Accept": accept})
                with closing(self._http.send(request, stream=True)) as response:
                    if not response.has_redirect_location:
                        self._check(response)
                        yield response
                        return
                url = self._redirected(url, response.headers["location"])
        except httpx.InvalidURL as error:
            raise self.unexpected() from error
        except httpx.RequestError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise TransientError(f"No answer from {self._host.title}: {cause}.") from error
        raise self.unexpected()

    def _redirected(self, source: httpx.URL, location: str) -> httpx.URL:
        url = source.join(location)
        if (url.scheme, url.userinfo, url.netloc) != (source.scheme, b"", source.netloc):
            raise UnavailableError(
                f"{self._host.title} points to another site. It is not followed."
            )
        return url

    def _check(self, response: httpx.Response) -> None:
        status = response.status_code
        answer = f"{self._host.title} answered {status} {httpx.codes.get_reason_phrase(status)}."
        if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            raise MissingError(answer)
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            asked = retry_after(response.headers.get("retry-after", ""))
            pause = max(self._host.pause_seconds, asked or 0)
            _paused_until[self._host.url] = time.monotonic() + pause
            raise TransientError(f"{answer} Try again later.")
        if response.is_server_error:
            raise TransientError(answer)
        if status == HTTPStatus.FORBIDDEN:
            raise SetupError(
                f"{answer} The games may be private, or the site wants to know who asks: "
                "set PLYMILL_CONTACT to your e-mail address."
            )
        if not response.is_success:
            raise InputError(answer)
        if response.headers.get("content-type", "").startswith("text/html"):
            raise self.unexpected()

    def _wait_out_pause(self) -> None:
        seconds = _paused_until.get(self._host.url, 0) - time.monotonic()
        if seconds > self._longest_pause:
            raise UnavailableError(f"{self._host.title} asks for a pause of {seconds:,.0f} s.")
        if seconds > 0:
            self._tell(f"{self._host.title} asks for a pause. Waiting {math.ceil(seconds)} s.")
            time.sleep(seconds)

    def _refuse_oversized(self, size: int) -> None:
        if size > MAX_DOCUMENT_BYTES:
            limit = f"the limit of {MAX_DOCUMENT_BYTES // MIB} MiB"
            raise LimitError(f"The answer of {self._host.title} is past {limit}.")


class Download:
    """The file that a site's games are written to, with a record for each gap among them."""

    def __init__(self, file: IO[bytes], tell: Tell) -> None:
        self.count = 0
        self._passed_over = 0
        self._file = file
        self._tell = tell

    @property
    def is_empty(self) -> bool:
        return not self._file.tell()

    def add(self, games: bytes) -> None:
        self._file.write(games + b"\n")
        self.count += 1
        if self.count % GAMES_PER_NOTE == 0:
            self._tell(f"Fetched {self.count:,} games.")

    def pass_over(self) -> None:
        self._passed_over += 1
        if self._passed_over % GAMES_PER_NOTE == 0:
            self._tell(f"Passed over {self._passed_over:,} games of other variants.")

    def add_gap(self, notice: Notice) -> None:
        """Write a rejected record, so that the results say what they lack, on a server too."""
        self._tell(notice.message)
        record = Record.unscored(Game(error=notice), 0, "rejected")
        self._file.write(record.model_dump_json().encode() + b"\n")
