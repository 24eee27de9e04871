"""Other programs' servers, which end with the test that starts them."""

import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from plymill.engine.launcher import bound_command


@contextmanager
def running(
    command: Sequence[object],
    log: Path,
    variables: Mapping[str, str] | None = None,
    stop_with: signal.Signals = signal.SIGKILL,
) -> Iterator[subprocess.Popen[bytes]]:
    """Run *command* in the folder of its *log*."""
    bound = bound_command(list(map(str, command)), death_signal=stop_with)
    with (
        log.open("ab") as output,
        subprocess.Popen(
            bound,
            cwd=log.parent,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        ) as process,
    ):
        try:
            yield process
        finally:
            process.send_signal(stop_with)
