"""The copy of a SQLite ledger that is kept before it is migrated."""

import sqlite3
from contextlib import closing, suppress
from itertools import chain, count
from pathlib import Path

from plymill.cluster.ledger.private_files import OWNER_ONLY
from plymill.model.errors import SetupError


def copy_ledger(ledger: Path, revision: str) -> Path:
    """Copy *ledger* to a new file beside it. Hold the writers' lock, so that nothing is missed."""
    stem = f"{ledger.name}.{revision}"
    names = chain([f"{stem}.backup"], (f"{stem}-{number}.backup" for number in count(2)))
    copy = next(path for path in map(ledger.with_name, names) if not path.exists())
    # A copy that broke off must not pass for a whole one.
    partial = ledger.with_name(f"{ledger.name}.partial")
    try:
        partial.unlink(missing_ok=True)
        partial.touch(OWNER_ONLY, exist_ok=False)
        with closing(sqlite3.connect(ledger)) as source:
            source.execute("VACUUM INTO ?", (str(partial),))
        return partial.rename(copy)
    except (OSError, sqlite3.Error) as error:
        with suppress(OSError):
            partial.unlink()
        cause = getattr(error, "strerror", None) or error
        raise SetupError(
            f"The ledger was not migrated, as it could not be copied to {copy} first: {cause}."
        ) from error
