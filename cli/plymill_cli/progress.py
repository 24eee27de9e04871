"""A run's progress on standard error: a bar in a terminal, and elsewhere a line now and then."""

import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from plymill.local.protocol import Observer
from plymill.model.batch import Progress
from plymill.model.text import counted
from plymill_cli.messages import say

RATE_SECONDS = 120
# Before this, the few results so far say little of the pace.
SETTLING_SECONDS = 2
SAMPLE_SECONDS = 0.5
LOG_SECONDS = 30


class Meter(Observer):
    def __init__(self, noun: str = "games") -> None:
        self._noun = noun
        self._stall: str | None = None
        self._latest = Progress(0, 0, None, None)
        self._rate: float | None = None

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Time the search from now, and show its progress, which must come within this block."""
        console = Console(stderr=True, soft_wrap=True)
        self._has_bar = sys.stderr.isatty() and console.is_interactive
        self._started = self._logged = time.monotonic()
        self._samples = deque([(self._started, 0.0)])
        # Results that go to the same terminal are printed above the bar.
        bar = Live(self, console=console, transient=True, redirect_stdout=sys.stdout.isatty())
        with bar if self._has_bar else nullcontext():
            yield

    def on_progress(self, progress: Progress) -> None:
        now = time.monotonic()
        self._latest = progress
        if now - self._samples[-1][0] >= SAMPLE_SECONDS:
            self._samples.append((now, progress.positions_searched))
            while len(self._samples) > 2 and self._samples[0][0] < now - RATE_SECONDS:
                self._samples.popleft()
            since, searched_then = self._samples[0]
            if now - self._started >= SETTLING_SECONDS:
                self._rate = (progress.positions_searched - searched_then) / (now - since)
        if not self._has_bar and now - self._logged >= LOG_SECONDS:
            self._logged = now
            say(self._figures())

    def on_stall(self, cause: str | None) -> None:
        if cause != self._stall:
            self._stall = cause
            say(f"Waiting: {cause}" if cause else "The cluster is at work again.")

    def on_message(self, text: str) -> None:
        say(text)

    def on_done(self) -> None:
        say(self._summary())

    def _summary(self) -> str:
        seconds = time.monotonic() - self._started
        done = self._latest
        took = f"{counted(done.games_done, 'game')} in {_clock(seconds)}"
        if done.positions_cached >= 1 > done.positions_searched:
            return f"{took}, all from the cache."
        cached = f" and {done.positions_cached:,.0f} from the cache" * (done.positions_cached >= 1)
        return f"{took}, at {done.positions_searched / seconds:,.1f} positions a second{cached}."

    def __rich__(self) -> Table:
        row = Table.grid(padding=(0, 1), expand=True)
        row.add_column(ratio=1)
        row.add_column(no_wrap=True)
        row.add_row(
            ProgressBar(self._latest.positions, self._latest.positions_done), self._figures()
        )
        return row

    def _figures(self) -> str:
        now = self._latest
        total = "?" if now.games is None else f"{now.games:,}"
        parts = [f"{now.games_done:,} of {total} {self._noun}"]
        if self._rate:
            parts.append(f"{self._rate:,.1f} positions/s")
            if now.positions is not None:
                parts.append(f"{_clock((now.positions - now.positions_done) / self._rate)} left")
        return ", ".join(parts)


class ImportMeter(Meter):
    """Follows one long file, of *size* bytes if that is known. Its progress counts bytes."""

    def __init__(self, wanted: int, size: int | None) -> None:
        super().__init__()
        self._wanted, self._size, self._lines = wanted, size, 0

    def on_block(self, *, found: int, lines: int, bytes_read: int) -> None:
        self._lines = lines
        self.on_progress(Progress(found, bytes_read, self._wanted, self._size))

    def _figures(self) -> str:
        now = self._latest
        text = f"{now.games_done:,} of {self._wanted:,} positions in {counted(self._lines, 'line')}"
        if self._rate and self._size:
            return f"{text}, {_clock((self._size - now.positions_done) / self._rate)} left"
        return text


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=max(0, round(seconds)))).removeprefix("0:")
