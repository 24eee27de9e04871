"""`plymill db` and `keys`: the ledger's schema, and who may use the API."""

from contextlib import closing
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from plymill.model.errors import InputError
from plymill_cli.messages import say
from plymill_cli.options import DatabaseUrl, DataDir, number
from plymill_cli.resources import open_ledger, settings_of, tell_of_copy

if TYPE_CHECKING:
    from plymill.cluster.ledger.database import Database

NAME_CHARACTERS = 100
MAX_DAYS = 36_500

KeyId = Annotated[str, typer.Argument(metavar="ID", help="As `plymill keys list` shows it.")]

db_app = typer.Typer(name="db", help="Look after the database.", no_args_is_help=True)
keys_app = typer.Typer(
    name="keys",
    help="Make, list and revoke API keys, and give one of them what was sent without a key.",
    no_args_is_help=True,
)


@db_app.command()
def upgrade(
    context: typer.Context, database_url: DatabaseUrl = None, data_dir: DataDir = None
) -> None:
    """Make the schema, or bring it up to this release's. A SQLite ledger is copied first."""
    _migrate(context, is_asked=True)


@db_app.command()
def prepare(
    context: typer.Context, database_url: DatabaseUrl = None, data_dir: DataDir = None
) -> None:
    """Do as `upgrade`, but refuse to migrate a database that cannot be copied first."""
    _migrate(context, is_asked=False)


def _migrate(context: typer.Context, *, is_asked: bool) -> None:
    from plymill.cluster.ledger.database import Database
    from plymill_migrations import schema

    with closing(Database(settings_of(context).ledger_url())) as database:
        changed = schema.upgrade(database, is_asked=is_asked, on_copy=tell_of_copy)
    say(f"{database.name} is {'now' if changed else 'already'} up to date.")


@keys_app.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Whose key it is.")],
    succeeds: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Share the batches of this key, to replace it."),
    ] = None,
    scopes: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Some of read,submit,manage. By default, all."),
    ] = None,
    days: Annotated[int | None, number("It expires after so many days.", 1, MAX_DAYS)] = None,
    database_url: DatabaseUrl = None,
    data_dir: DataDir = None,
) -> None:
    """Make a key and print it. From the first one on, every request needs a key."""
    from plymill.cluster.ledger import keys
    from plymill.planning.order import choose

    if not (name.strip() and name.isprintable() and len(name) <= NAME_CHARACTERS):
        raise InputError(f"A key's name is 1 to {NAME_CHARACTERS} printable characters.")
    named = [] if scopes is None else scopes.split(",")
    chosen = [choose(keys.Scope, "scope", each.strip()) for each in named]
    expires_at = days and (datetime.now(UTC) + timedelta(days)).timestamp()
    with open_ledger(settings_of(context)) as database:
        is_first = not keys.any_made(database)
        key_id, secret = keys.create(database, name.strip(), succeeds, chosen, expires_at)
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


@keys_app.command()
def adopt(
    context: typer.Context,
    key_id: KeyId,
    database_url: DatabaseUrl = None,
    data_dir: DataDir = None,
) -> None:
    """Hand everything that was sent without a key to this key."""
    from plymill.cluster.ledger import keyless

    with open_ledger(settings_of(context)) as database:
        adoption = keyless.adopt(database, key_id)
    held = adoption.holdings.describe()
    say(f"Handed to the key {key_id}: {held}." if held else "Nothing is stored without a key.")
    for old, new in adoption.renamed.items():
        say(f"The key has a set of openings named {old}, so the adopted one is now {new}.")


@keys_app.command("list")
def list_keys(
    context: typer.Context, database_url: DatabaseUrl = None, data_dir: DataDir = None
) -> None:
    """List the keys, with their scopes and when they expire."""
    from plymill.cluster.ledger import keys

    with open_ledger(settings_of(context)) as database:
        found = keys.all_keys(database)
        print("Id        Made        State    Expires     Scopes              Name")
        for key in found:
            made, expires = (
                str(datetime.fromtimestamp(each, UTC).date()) if each else "never"
                for each in (key.created_at, key.expires_at)
            )
            print(f"{key.id}  {made}  {key.state:7}  {expires:10}  {key.scopes:18}  {key.name}")
        if found:
            _mention_keyless(database, "ID")


@keys_app.command()
def revoke(
    context: typer.Context,
    key_id: KeyId,
    database_url: DatabaseUrl = None,
    data_dir: DataDir = None,
) -> None:
    """Make a key stop working, at once. Its batches stay."""
    from plymill.cluster.ledger import keys

    with open_ledger(settings_of(context)) as database:
        keys.revoke(database, key_id)
    say(f"Revoked the key {key_id}.")
