"""Bringing a ledger's schema up to date, and refusing one that is not."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from plymill.errors import SetupError
from plymill.ledger.cluster import restart_active_games
from plymill.ledger.database import Database


def upgrade(database: Database) -> bool:
    """Apply the missing revisions, all or none, and say whether there were any."""
    with database.writing() as connection:
        is_behind = not _is_current(connection)
        if is_behind:
            command.upgrade(alembic_config(connection), "head")
        # Another release may have made their units, under keys that no worker would now give.
        restart_active_games(connection)
        return is_behind


def require_current(database: Database) -> None:
    with database.reading() as connection:
        if not _is_current(connection):
            raise SetupError(
                f"The schema of {database.name} is missing or old. Run `plymill db upgrade`."
            )


def _is_current(connection: Connection) -> bool:
    scripts = ScriptDirectory.from_config(alembic_config())
    found = MigrationContext.configure(connection).get_current_revision()
    if found and found not in (script.revision for script in scripts.walk_revisions()):
        raise SetupError(
            f"The database is at revision {found}, of a newer plymill. Upgrade plymill here too."
        )
    return found == scripts.get_current_head()


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config
