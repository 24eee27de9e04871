"""`plymill doctor`: what is wrong here, and how to mend it."""

import typer

from plymill_cli import options
from plymill_cli.outcome import ALL_WELL, SOME_FAILED


def doctor(
    engine: options.EnginePath = None,
    database_url: options.DatabaseUrl = None,
    redis_url: options.RedisUrl = None,
    data_dir: options.DataDir = None,
) -> None:
    """Check the engine, Redis, the database and the workers, and say how to mend each.

    The exit status is 1 if a check fails.
    """
    from plymill.model.text import printable
    from plymill.settings import Settings, load
    from plymill_cli.cluster.checkup import Verdict, examine

    settings = load(
        Settings, engine=engine, database_url=database_url, redis_url=redis_url, data_dir=data_dir
    )
    status = ALL_WELL
    for finding in examine(settings):
        print(f"{finding.verdict:8} {finding.subject:11} {printable(finding.text)}", flush=True)
        if finding.cure:
            print(f"{'':20} {printable(finding.cure)}", flush=True)
        if finding.verdict == Verdict.FAILED:
            status = SOME_FAILED
    raise typer.Exit(status)
