"""Starts a program bound to a CPU and to the life of its parent.

Both must be set between fork and exec, where a process with threads cannot safely run Python.
So this file also runs as a script, which sets them and then becomes the program.
"""

import os
import sys

_PR_SET_PDEATHSIG = 1
_ANY_CPU = -1


def bound_command(program: list[str], *, death_signal: int, cpu: int | None = None) -> list[str]:
    """Return a command that runs *program*, which gets *death_signal* if its parent dies.

    The parent is the *thread* that starts it. Only Linux offers either binding.
    """
    if sys.platform != "linux":
        return program
    bindings = (os.getpid(), int(death_signal), _ANY_CPU if cpu is None else cpu)
    return [sys.executable, "-I", "-S", __file__, *map(str, bindings), *program]


def _become(parent: int, death_signal: int, cpu: int, program: list[str]) -> None:
    import ctypes

    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, death_signal)
    if os.getppid() != parent:
        sys.exit("the parent is already gone")
    try:
        if sys.platform == "linux" and cpu != _ANY_CPU:
            os.sched_setaffinity(0, {cpu})
        os.execv(program[0], program)
    except OSError as error:
        sys.exit(error.strerror)


if __name__ == "__main__":
    _become(int(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4:])
