"""Opening the ledger for a command."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from plymill.cluster.ledger.database import Database
from plymill.settings import Settings
from plymill_cli.messages import say
from plymill_migrations.schema import require_current


@contextmanager
def open_ledger(settings: Settings) -> Iterator[Database]:
    with closing(Database(settings.ledger_url())) as database:
        require_current(database)
        yield database


def tell_of_copy(copy: Path) -> None:
    say(f"Before migrating the ledger, copied it to {copy}")
