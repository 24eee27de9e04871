"""`plymill usage` and `allow`: what each owner has used of a cluster, and may use."""

import math
from datetime import datetime
from enum import StrEnum
from typing import Annotated

import typer

from plymill_cli import options
from plymill_cli.commands.ledger import KeyId
from plymill_cli.messages import say
from plymill_cli.output import write_text
from plymill_cli.resources import open_ledger, settings_of

# Fits the ledger's columns, and is far past any real use.
MOST = 1_000_000_000


class UsageFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def _day(help: str) -> object:
    return typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help=help)


def usage(
    context: typer.Context,
    since: Annotated[datetime | None, _day("The first day. By default, the last 30 days.")] = None,
    until: Annotated[datetime | None, _day("The last day, in UTC. By default, today.")] = None,
    format: Annotated[
        UsageFormat, options.choice(UsageFormat, "By default a table.", "--format", "-f")
    ] = UsageFormat.TABLE,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    database_url: options.DatabaseUrl = None,
    data_dir: options.DataDir = None,
) -> None:
    """Show games, positions and nodes by day: yours on a server, or every owner's in a ledger."""
    from pydantic_core import to_json

    from plymill.render.usage import usage_csv, usage_text

    settings = settings_of(context)
    first, last = (day.date() if day else None for day in (since, until))
    if settings.server:
        from plymill.client.client import Client

        with Client(settings.server, settings.api_key) as client:
            by_owner = {"Yours": client.usage(since=first, until=last)}
    else:
        from plymill.cluster.ledger import usage as ledger

        with open_ledger(settings) as database:
            names = ledger.owner_names(database)
            used = {owner: ledger.of_owner(database, owner, first, last) for owner in names}
        by_owner = {names[o]: each for o, each in used.items() if o or each.days or len(used) == 1}
    if format == UsageFormat.JSON:
        write_text([to_json(by_owner, indent=2).decode(), "\n"], None)
    else:
        write_text((usage_csv if format == UsageFormat.CSV else usage_text)(by_owner), None)


def allow(
    context: typer.Context,
    key_id: KeyId,
    share: Annotated[
        float | None,
        typer.Option(
            min=0.001,
            max=1000,
            metavar="N",
            help="Busy owners get engine time in proportion to their shares. At first it is 1.",
        ),
    ] = None,
    games_per_day: Annotated[int | None, options.number("0 lifts the quota.", 0, MOST)] = None,
    requests_per_minute: Annotated[
        int | None, options.number("0 lifts the rate limit.", 0, MOST)
    ] = None,
    database_url: options.DatabaseUrl = None,
    data_dir: options.DataDir = None,
) -> None:
    """Give a key's owner a share of the cluster, a daily quota and a rate limit, or show them."""
    from plymill.cluster.ledger import usage as ledger
    from plymill.model.usage import Allowance
    from plymill.render.usage import allowance_words

    if share is not None and math.isnan(share):
        raise typer.BadParameter("It must be a number.", param_hint="--share")
    given = {name: context.params[name] for name in Allowance.model_fields}
    changes = {name: value or None for name, value in given.items() if value is not None}
    with open_ledger(settings_of(context)) as database:
        say(allowance_words(ledger.allow(database, key_id, changes)))
