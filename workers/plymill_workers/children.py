"""The aggregator's child processes, which do long work so that dispatch never waits for it.

The aggregator starts a child when there is work for it, and the child ends when there is none.
"""

import logging
import os
import signal
import subprocess
import sys
from collections.abc import Callable

from plymill.cluster.ledger.database import Database
from plymill.cluster.logs import start_logging
from plymill.engine.launcher import bound_command
from plymill.model.errors import UnavailableError
from plymill.settings import Settings, load

log = logging.getLogger(__name__)


class Child:
    """The aggregator's handle on a *module* of this package, run as a program."""

    def __init__(self, module: str, settings: Settings) -> None:
        self._program = [sys.executable, "-P", "-m", f"{__package__}.{module}"]
        self._environment = os.environ | settings.as_variables()
        self._process: subprocess.Popen[bytes] | None = None

    def ensure_running(self) -> None:
        if self._process is None or self._process.poll() is not None:
            self._process = subprocess.Popen(
                bound_command(self._program, death_signal=signal.SIGKILL),
                env=self._environment,
                stdin=subprocess.DEVNULL,
                process_group=0,
            )

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


def run_as_child(role: str, work: Callable[[Settings, Database], None]) -> None:
    settings = load(Settings)
    start_logging(settings, role)
    try:
        work(settings, Database(settings.ledger_url()))
    except UnavailableError as error:
        log.warning("Stopped for now", extra={"cause": str(error)})
