"""Keeping a SQLite database from the machine's other users, whatever folder it is in."""

import stat
from contextlib import suppress
from pathlib import Path

OWNER_ONLY = 0o600
OWNER_AND_GROUP = 0o660


def make_private(database: Path) -> None:
    """Make the file if need be. SQLite gives its mode to the log files that it makes beside it.

    Whatever fails here, SQLite reports in its own words or does not need.
    """
    # Never opened if it exists: closing it would drop the locks of this process's connections.
    with suppress(OSError):
        database.touch(OWNER_ONLY, exist_ok=False)
    for suffix in ("", "-wal", "-shm"):
        path = Path(f"{database}{suffix}")
        with suppress(OSError):
            mode = path.stat().st_mode
            if stat.S_ISREG(mode) and mode & stat.S_IROTH:
                # No default lets a group write, so that was an operator's choice.
                path.chmod(OWNER_AND_GROUP if mode & stat.S_IWGRP else OWNER_ONLY)
