"""`plymill db`: the ledger's schema."""

from contextlib import closing

from plymill_cli import options
from plymill_cli.help import App
from plymill_cli.messages import say

app = App("Look after the database.")


@app.command()
def upgrade(database_url: options.DatabaseUrl = None, data_dir: options.DataDir = None) -> None:
    """Make the schema, or bring it up to this release's."""
    from plymill.ledger.database import Database
    from plymill.settings import Settings, load
    from plymill_migrations import schema

    settings = load(Settings, database_url=database_url, data_dir=data_dir)
    with closing(Database(settings.ledger_url())) as database:
        changed = schema.upgrade(database)
    say(f"{database.name} is {'now' if changed else 'already'} up to date.")
