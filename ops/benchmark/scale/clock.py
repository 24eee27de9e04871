"""Slowing a process's clock, so that two cores can do the work of many machines."""

import threading
import time


def slow_down(factor: float) -> None:
    """Have every second that this process measures or waits last *factor* real seconds."""
    monotonic, sleep, wait = time.monotonic, time.sleep, threading.Condition.wait

    def slowed_wait(self: threading.Condition, timeout: float | None = None) -> bool:
        return wait(self, timeout and timeout * factor)

    time.monotonic = lambda: monotonic() / factor
    time.sleep = lambda seconds: sleep(float(seconds) * factor)
    # Events wait through this too.
    threading.Condition.wait = slowed_wait  # type: ignore[method-assign]
