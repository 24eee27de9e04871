"""A running Stockfish, driven over a pipe with a deadline on every read."""

import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from plymill.engine.launcher import bound_command
from plymill.engine.uci import parse_identity
from plymill.model.errors import EngineError
from plymill.planning.unit import ENGINE_OPTIONS

START_SECONDS = 30.0
# A deep search may print nothing for minutes, so a quiet engine is asked whether it is there.
QUIET_SECONDS = 2.0
ANSWER_SECONDS = 10.0
# The time from `quit` to SIGKILL. A killed Stockfish 18 leaves its network in shared memory.
QUIT_SECONDS = 2.0
# Far more than any search prints. It stops a program that is no engine from filling the memory.
MAX_OUTPUT_BYTES = 16 << 20
# A search prints most of its lines at its very start, and waking for each takes time from the
# engine. So reading begins after this share of the time that the last search took.
UNREAD_SHARE = 1 / 6
MAX_UNREAD_SECONDS = 0.02


def _ignore() -> None:
    pass


class Engine:
    """After an `EngineError`, close it: a late answer would be taken for the next one.

    Start the engine from a thread that outlives it: it gets SIGTERM when that thread ends.
    """

    def __init__(self, path: Path, cpu: int | None = None) -> None:
        self._kill_at: float | None = None
        self._quit_lock = threading.Lock()
        self._unread_seconds = 0.0
        try:
            self._process = subprocess.Popen(
                # Stockfish 18 frees its shared memory on SIGTERM too. If an engine is suspended,
                # the kernel wakes it for that, as its process group is left without a parent.
                bound_command([str(path)], death_signal=signal.SIGTERM, cpu=cpu),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                # Out of reach of Ctrl-C: the owner decides what ends. A new session would do that
                # too, but Linux would then stop honouring `nice`.
                process_group=0,
            )
        except OSError as error:
            raise EngineError(f"it could not be started: {error.strerror}") from error
        assert self._process.stdin is not None and self._process.stdout is not None  # noqa: PT018
        self._input, self._output = self._process.stdin, self._process.stdout
        os.set_blocking(self._input.fileno(), False)
        try:
            self.identity = parse_identity(self.ask("uci", "uciok", START_SECONDS))
            self.ask("\n".join([*ENGINE_OPTIONS, "isready"]), "readyok", START_SECONDS)
        except BaseException:
            self.close()
            raise

    @property
    def pid(self) -> int:
        return self._process.pid

    def is_running(self) -> bool:
        return self._process.poll() is None

    def ask(self, commands: str, last_word: str, seconds: float) -> str:
        """Send *commands*, and return all output up to a line that starts with *last_word*."""
        self._send(commands)
        return self._read_until(last_word, seconds, _ignore)

    def search(self, commands: str, seconds: float, on_life: Callable[[], None]) -> str:
        """Return the output of a search. *on_life* is called whenever the engine shows life."""
        started = time.monotonic()
        self._send(commands)
        time.sleep(self._unread_seconds)
        output = self._read_until("bestmove", seconds, on_life)
        self._unread_seconds = min(MAX_UNREAD_SECONDS, UNREAD_SHARE * (time.monotonic() - started))
        return output

    def interrupt(self) -> None:
        """Tell the engine to quit, or kill it if it has had its time to. Any thread may call it."""
        if time.monotonic() > self._quit():
            self._process.kill()

    def close(self) -> None:
        """Tell the engine to quit, and kill it if it has not within `QUIT_SECONDS`."""
        if self._output.closed:
            return
        try:
            deadline, pipe = self._quit(), self._output.fileno()
            self._input.close()
            # With its output unread, it could not finish a line, and would never get to quit.
            while (left := deadline - time.monotonic()) > 0:
                if not (_is_ready(pipe, select.POLLIN, left) and os.read(pipe, 1 << 16)):
                    break
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(max(0, deadline - time.monotonic()))
        finally:
            self._process.kill()
            self._process.wait()
            self._output.close()

    def _quit(self) -> float:
        """Send `quit`, once, and return the time by which the engine must have ended."""
        with self._quit_lock:
            if self._kill_at is None:
                self._kill_at = time.monotonic() + QUIT_SECONDS
                with suppress(BlockingIOError, BrokenPipeError):
                    os.write(self._input.fileno(), b"stop\nquit\n")
            return self._kill_at

    def _send(self, commands: str) -> None:
        unsent = f"{commands}\n".encode()
        while unsent:
            try:
                unsent = unsent[os.write(self._input.fileno(), unsent) :]
            except BlockingIOError:
                if not _is_ready(self._input.fileno(), select.POLLOUT, ANSWER_SECONDS):
                    raise EngineError("it stopped reading") from None
            except BrokenPipeError:
                return  # It is dead, and the next read says why.

    def _read_until(self, last_word: str, seconds: float, on_life: Callable[[], None]) -> str:
        deadline = time.monotonic() + seconds
        output, marker = bytearray(b"\n"), f"\n{last_word}".encode()
        searched = 0
        while (at := output.find(marker, searched)) < 0 or output.find(b"\n", at + 1) < 0:
            if time.monotonic() > deadline:
                raise EngineError(f"it did not finish in {seconds:.0f} s")
            if len(output) > MAX_OUTPUT_BYTES:
                raise EngineError("it printed without end")
            searched = at if at >= 0 else max(0, len(output) - len(marker))
            output += self._receive(output)
            on_life()
        if self._kill_at is not None:
            # A search that was stopped still gives a move, which must not pass for its result.
            raise EngineError("it was stopped")
        return output.decode(errors="replace")

    def _receive(self, so_far: bytearray) -> bytes:
        pipe = self._output.fileno()
        if not _is_ready(pipe, select.POLLIN, QUIET_SECONDS):
            self._send("isready")
            if not _is_ready(pipe, select.POLLIN, ANSWER_SECONDS):
                raise EngineError(f"it hung, with no answer in {ANSWER_SECONDS:.0f} s")
        return os.read(pipe, 1 << 16) or self._report_death(so_far)

    def _report_death(self, output: bytearray) -> bytes:
        try:
            status = self._process.wait(QUIET_SECONDS)
        except subprocess.TimeoutExpired:
            raise EngineError("it closed its output") from None
        if status < 0:
            raise EngineError(f"it was ended by signal {-status} ({signal.strsignal(-status)})")
        last_words = output.decode(errors="replace").strip().rpartition("\n")[2][:200]
        saying = f", saying {last_words!r}" if last_words else ""
        raise EngineError(f"it exited with status {status}{saying}")


def _is_ready(pipe: int, event: int, seconds: float) -> bool:
    poll = select.poll()
    poll.register(pipe, event)
    return bool(poll.poll(1000 * seconds))
