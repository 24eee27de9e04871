"""Which CPU an engine is pinned to. No two engines are pinned to the same one."""

import os
import re
import socket
import sys
from dataclasses import dataclass
from pathlib import Path

from plymill.model.errors import SetupError

# A name in Linux's abstract socket space is a lock that every user of the host sees, that needs no
# file, and that ends with its holder.
CLAIM_PREFIX = "\0plymill-cpu-"
# The kernel gives the host's own process namespace this fixed number.
HOST_PID_NAMESPACE = "pid:[4026531836]"

_CPU_RANGE = re.compile(r"([0-9]{1,4})(?:-([0-9]{1,4}))?")


@dataclass(frozen=True, slots=True)
class Placement:
    slots: int
    #: The CPUs that slots may claim, in order of preference. Empty where pinning is unsafe.
    cpus: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Claim:
    cpu: int
    lock: socket.socket


def place(jobs: int | None, cpus: str = "auto") -> Placement:
    """Decide how many slots to run, and where. *cpus* is `auto`, `none`, or a list like `0-3,8`."""
    allowed = _allowed_cpus()
    if cpus not in ("auto", "none"):
        chosen = _parse_cpu_list(cpus)
        if not chosen <= allowed:
            available = ",".join(map(str, sorted(allowed))) or "none can be chosen on this system"
            raise SetupError(f"The CPUs {cpus} are not all available here ({available}).")
        return Placement(jobs or len(chosen), _cores_first(chosen))
    budget = _cpu_budget()
    slots = jobs or budget
    # Containers cannot see each other's claims, and would all pick the first CPUs.
    is_safe = slots >= len(allowed) or (budget >= len(allowed) and not _is_in_container())
    return Placement(slots, _cores_first(allowed) if is_safe and cpus == "auto" else ())


def claim(cpus: tuple[int, ...]) -> Claim | None:
    """Take the first of *cpus* that no other slot on this host holds."""
    for cpu in cpus:
        lock = socket.socket(socket.AF_UNIX)
        try:
            lock.bind(f"{CLAIM_PREFIX}{cpu}")
        except OSError:
            lock.close()
        else:
            return Claim(cpu, lock)
    return None


def _parse_cpu_list(text: str) -> set[int]:
    cpus: set[int] = set()
    for part in text.split(","):
        bounds = _CPU_RANGE.fullmatch(part.strip())
        span = range(int(bounds[1]), int(bounds[2] or bounds[1]) + 1) if bounds else None
        if not span:
            raise SetupError(f"CPUs must be auto, none or a list such as 0-3,8, not {text!r}.")
        cpus.update(span)
    return cpus


def _allowed_cpus() -> set[int]:
    return os.sched_getaffinity(0) if sys.platform == "linux" else set()


def _cpu_budget() -> int:
    """Return how many CPUs this process can keep busy, given its cpuset and its quota."""
    import loky

    return int(loky.cpu_count())


def _is_in_container() -> bool:
    try:
        return str(Path("/proc/self/ns/pid").readlink()) != HOST_PID_NAMESPACE
    except OSError:
        return True


def _cores_first(cpus: set[int]) -> tuple[int, ...]:
    """Order *cpus* so that every core gets an engine before any gets a second."""

    def place_in_core(cpu: int) -> int:
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        try:
            return sorted(_parse_cpu_list(siblings.read_text()) & cpus).index(cpu)
        except (OSError, ValueError, SetupError):
            return 0

    return tuple(sorted(cpus, key=lambda cpu: (place_in_core(cpu), cpu)))
