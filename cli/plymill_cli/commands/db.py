"""`plymill db`: the ledger's schema."""

from contextlib import closing
from pathlib import Path

from plymill_cli import options
from plymill_cli.help import App
from plymill_cli.messages import say

app = App("Look after the database.")


@app.command()
def upgrade(database_url: options.DatabaseUrl = None, data_dir: options.DataDir = None) -> None:
    """Make the schema, or bring it up to this release's. A SQLite ledger is copied first."""
    _migrate(database_url, data_dir, is_asked=True)


@app.command()
def prepare(database_url: options.DatabaseUrl = None, data_dir: options.DataDir = None) -> None:
    """Do as `upgrade`, but refuse to migrate a database that cannot be copied first."""
    _migrate(database_url, data_dir, is_asked=False)


def _migrate(database_url: str | None, data_dir: Path | None, *, is_asked: bool) -> None:
    from plymill.cluster.ledger.database import Database
    from plymill.settings import Settings, load
    from plymill_cli.cluster.ledger_access import tell_of_copy
    from plymill_migrations import schema

    settings = load(Settings, database_url=database_url, data_dir=data_dir)
    with closing(Database(settings.ledger_url())) as database:
        changed = schema.upgrade(database, is_asked=is_asked, on_copy=tell_of_copy)
    say(f"{database.name} is {'now' if changed else 'already'} up to date.")
