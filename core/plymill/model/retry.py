"""The one policy for trying again, after a fault of a server, a site or the broker."""

import math
import time
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

import tenacity

from plymill.model.errors import QuotaError, UnavailableError

Answer = TypeVar("Answer")
Fault = UnavailableError | QuotaError


def retry(
    attempt: Callable[[], Answer],
    *,
    backoff: Callable[[int], float],
    on: tuple[type[Fault], ...] = (UnavailableError, QuotaError),
    patience: float = math.inf,
    gives_up: Callable[[Fault, int], bool] = lambda _fault, _failures: False,
    progress: Callable[[], int] = lambda: 0,
) -> Answer:
    """Return what *attempt* returns, repeating it after the faults in *on*, or raise the last.

    *backoff* gives the seconds to wait, unless the fault asks for more. It and *gives_up* are told
    the number of failures in a row, which starts anew whenever *progress* has grown. No wait ends
    later than *patience* seconds after the first fault.
    """
    fault: Fault
    failures, reached, deadline = 0, progress(), math.inf

    def counts(error: BaseException) -> bool:
        nonlocal fault, failures, reached, deadline
        if not isinstance(error, on):
            return False
        fault, failures, reached = error, 1 if progress() > reached else failures + 1, progress()
        # From the first fault on, since a big upload may itself outlast the patience.
        deadline = min(deadline, time.monotonic() + patience)
        return True

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(counts),
        wait=lambda _: max(backoff(failures), fault.retry_after or 0),
        stop=lambda state: (
            gives_up(fault, failures) or time.monotonic() + state.upcoming_sleep > deadline
        ),
        sleep=time.sleep,
        reraise=True,
    )(attempt)


def retry_after(header: str) -> float | None:
    """Return the seconds that a `Retry-After` header asks a client to wait, if it says."""
    value = header.strip()
    if value.isascii() and value.isdigit():
        return float(value)
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - datetime.now(UTC).timestamp())
    except (ValueError, OverflowError):
        return None
