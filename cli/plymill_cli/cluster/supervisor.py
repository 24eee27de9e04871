"""Runs a whole cluster on this machine: each role a child process, started again if it dies."""

import fcntl
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from plymill.engine.launcher import bound_command
from plymill.model.errors import SetupError
from plymill.settings import Settings
from plymill_cli.messages import say

WATCH_SECONDS = 0.5
# Long enough for most running units to end. Those that are cut short are searched again.
STOP_SECONDS = 10.0
# A role that dies this often, each time sooner than this after its start, will not get better.
MAX_QUICK_DEATHS = 3
QUICK_DEATH_SECONDS = 10.0


@dataclass(slots=True)
class _Role:
    name: str
    command: list[str]
    process: subprocess.Popen[bytes] | None = None
    started_at: float = 0.0
    quick_deaths: int = 0


class Supervisor:
    """Roles are started and watched by one thread, since each is bound to that thread's life."""

    def __init__(self, settings: Settings, roles: list[tuple[str, list[str]]]) -> None:
        self._environment = os.environ | settings.as_variables()
        self._roles = [_Role(name, command) for name, command in roles]
        self._stopping = threading.Event()
        self._stopped = threading.Event()
        #: Why the supervisor gave up, if it did.
        self.failure: SetupError | None = None

    @contextmanager
    def running(self) -> Iterator[None]:
        threading.Thread(target=self._run, daemon=True).start()
        try:
            yield
        except KeyboardInterrupt:
            if self.failure:
                raise self.failure from None
            raise
        finally:
            self._stopping.set()
            try:
                self._stopped.wait()
            except KeyboardInterrupt:
                for role in self._roles:
                    if role.process:
                        role.process.kill()
                self._stopped.wait()

    def _run(self) -> None:
        try:
            for role in self._roles:
                self._start(role)
            while not self._stopping.wait(WATCH_SECONDS):
                for role in self._roles:
                    self._revive(role)
        except (SetupError, OSError) as error:
            self.failure = SetupError(str(error))
            # Whatever the main thread is waiting for will not come.
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
        finally:
            # Workers drain first, while there is still someone to take their results.
            for role in reversed(self._roles):
                _stop(role)
            self._stopped.set()

    def _start(self, role: _Role) -> None:
        role.started_at = time.monotonic()
        role.process = subprocess.Popen(
            bound_command(role.command, death_signal=signal.SIGTERM),
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            # Ctrl-C reaches the supervisor alone, which then stops them in order.
            process_group=0,
        )

    def _revive(self, role: _Role) -> None:
        if role.process is None or (status := role.process.poll()) is None:
            return
        was_quick = status > 0 and time.monotonic() - role.started_at < QUICK_DEATH_SECONDS
        role.quick_deaths = role.quick_deaths + 1 if was_quick else 0
        if role.quick_deaths >= MAX_QUICK_DEATHS:
            raise SetupError(f"The {role.name} keeps failing as it starts, with status {status}.")
        say(f"The {role.name} ended with status {status}. Starting it again.")
        self._start(role)


def _stop(role: _Role) -> None:
    if role.process is None:
        return
    role.process.terminate()
    with suppress(subprocess.TimeoutExpired):
        role.process.wait(STOP_SECONDS)
    role.process.kill()
    role.process.wait()


def plymill_command(*arguments: object) -> list[str]:
    return [sys.executable, "-P", "-m", "plymill_cli", *map(str, arguments)]


@contextmanager
def lock_data_folder(settings: Settings) -> Iterator[None]:
    with settings.data_file("up.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SetupError(
                f"Another `plymill up` is using {settings.data_dir}. "
                "Stop it, or choose another folder with --data-dir."
            ) from None
        yield
