"""`plymill engine pin`: moving a cluster to another engine."""

from plymill_cli import options
from plymill_cli.messages import say


def pin(
    engine: options.EnginePath = None,
    database_url: options.DatabaseUrl = None,
    data_dir: options.DataDir = None,
) -> None:
    """Pin the cluster to this machine's engine.

    Unfinished games start afresh, and workers with another engine stop.
    """
    from plymill.cluster.ledger import cluster
    from plymill.engine.locate import find_engine
    from plymill.settings import Settings, load
    from plymill_cli.cluster.ledger_access import open_ledger

    settings = load(Settings, engine=engine, database_url=database_url, data_dir=data_dir)
    identity = find_engine(settings).identity
    with open_ledger(settings) as database:
        cluster.move_pin(database, identity)
    say(f"The cluster is pinned to {identity}.")
