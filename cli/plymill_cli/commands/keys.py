"""`plymill keys`: who may use the API."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plymill.model.errors import InputError
from plymill_cli import options
from plymill_cli.help import App
from plymill_cli.messages import say

if TYPE_CHECKING:
    from plymill.cluster.ledger.database import Database

NAME_CHARACTERS = 100

KeyId = Annotated[str, typer.Argument(metavar="ID", help="As `plymill keys list` shows it.")]

app = App("Make, list and revoke API keys, and hand one what was sent without a key.")


@contextmanager
def _ledger(database_url: str | None, data_dir: Path | None) -> "Iterator[Database]":
    from plymill.settings import Settings, load
    from plymill_cli.cluster.ledger_access import open_ledger

    with open_ledger(load(Settings, database_url=database_url, data_dir=data_dir)) as database:
        yield database


@app.command()
def create(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Whose key it is.")],
    succeeds: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Share the batches of this key, to replace it."),
    ] = None,
    database_url: options.DatabaseUrl = None,
    data_dir: options.DataDir = None,
) -> None:
    """Make a key and print it. From the first one on, every request needs a key."""
    from plymill.cluster.ledger import keys

    if not (name.strip() and name.isprintable() and len(name) <= NAME_CHARACTERS):
        raise InputError(f"A key's name is 1 to {NAME_CHARACTERS} printable characters.")
    with _ledger(database_url, data_dir) as database:
        is_first = not keys.any_made(database)
        key_id, secret = keys.create(database, name.strip(), succeeds)
        say(f"Made the key {key_id} for {name.strip()}. It is shown only this once.")
        print(secret, flush=True)
        if is_first:
            say("From now on every request needs a key, on this machine too.")
        _mention_keyless(database, key_id)


def _mention_keyless(database: "Database", key_id: str) -> None:
    from plymill.cluster.ledger import keyless

    if held := keyless.holdings(database).describe():
        say(f"Sent without a key, and now out of everyone's reach: {held}.")
        say(f"`plymill keys adopt {key_id}` hands all of it to that key.")


@app.command()
def adopt(
    key_id: KeyId, database_url: options.DatabaseUrl = None, data_dir: options.DataDir = None
) -> None:
    """Hand everything that was sent without a key to this key."""
    from plymill.cluster.ledger import keyless

    with _ledger(database_url, data_dir) as database:
        adoption = keyless.adopt(database, key_id)
    held = adoption.holdings.describe()
    say(f"Handed to the key {key_id}: {held}." if held else "Nothing is stored without a key.")
    for old, new in adoption.renamed.items():
        say(f"The key has a set of openings named {old}, so the adopted one is now {new}.")


@app.command("list")
def list_keys(database_url: options.DatabaseUrl = None, data_dir: options.DataDir = None) -> None:
    """List the keys' ids and names."""
    from plymill.cluster.ledger import keys

    with _ledger(database_url, data_dir) as database:
        found = keys.all_keys(database)
        print("Id        Made        State    Name")
        for key in found:
            made = datetime.fromtimestamp(key.created_at, UTC).date()
            print(f"{key.id}  {made}  {'revoked' if key.revoked_at else 'active':7}  {key.name}")
        if found:
            _mention_keyless(database, "ID")


@app.command()
def revoke(
    key_id: KeyId, database_url: options.DatabaseUrl = None, data_dir: options.DataDir = None
) -> None:
    """Make a key stop working, at once. Its batches stay."""
    from plymill.cluster.ledger import keys

    with _ledger(database_url, data_dir) as database:
        keys.revoke(database, key_id)
    say(f"Revoked the key {key_id}.")
