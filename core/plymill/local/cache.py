"""The unit cache of local runs: one SQLite file, which may be deleted at any time."""

import logging
import sqlite3
from pathlib import Path

from plymill.cluster.ledger.private_files import make_private
from plymill.planning.unit import FINDINGS_JSON, Findings

CACHE_FILE = "units.cache"
# About 20,000 games under `standard`, in some 500 MB. The oldest units go first.
MAX_UNITS = 500_000
BUSY_SECONDS = 10

log = logging.getLogger(__name__)


class LocalCache:
    """A cache that cannot be used logs one warning, and the run goes on without it."""

    def __init__(self, path: Path, max_units: int = MAX_UNITS) -> None:
        self._path = path
        self._max_units = max_units
        self._database: sqlite3.Connection | None = None
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            make_private(path)
            self._database = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
            self._database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS units (key TEXT UNIQUE, findings BLOB)"
            )
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def get(self, key: str) -> Findings | None:
        if self._database is None:
            return None
        try:
            row = self._database.execute("SELECT findings FROM units WHERE key = ?", (key,))
            return next((FINDINGS_JSON.validate_json(findings) for (findings,) in row), None)
        except (sqlite3.Error, ValueError) as error:
            self._give_up(error)
            return None

    def put(self, key: str, findings: Findings) -> None:
        if self._database is None:
            return
        try:
            newest = self._database.execute(
                "INSERT OR REPLACE INTO units VALUES (?, ?)",
                (key, FINDINGS_JSON.dump_json(findings)),
            ).lastrowid
            if newest and newest > self._max_units:
                self._database.execute(
                    "DELETE FROM units WHERE rowid <= ?", (newest - self._max_units,)
                )
        except sqlite3.Error as error:
            self._give_up(error)

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _give_up(self, error: Exception) -> None:
        cause = str(error).partition("\n")[0]
        log.warning("Going on without the cache %s (%s). It is safe to delete.", self._path, cause)
        self.close()
