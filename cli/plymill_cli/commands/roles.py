"""`plymill serve`, `aggregator`, `worker` and `flower`: one role each."""

import logging
import signal
import sys
import threading
from typing import TYPE_CHECKING, Annotated

from plymill.cluster.listening import LOOPBACK
from plymill_cli import options

if TYPE_CHECKING:
    from plymill.settings import Settings


def _start(role: str, **flags: object) -> "Settings":
    from plymill.cluster.logs import start_logging
    from plymill.settings import Settings, load
    from plymill_cli.cluster.variables import misspellings

    settings = load(Settings, **flags)
    start_logging(settings, role)
    for sentence in misspellings():
        logging.getLogger(__name__).warning(sentence)
    return settings


def serve(
    host: options.Host = LOOPBACK,
    port: Annotated[int, options.port_option("The API's port.")] = options.API_PORT,
    database_url: options.DatabaseUrl = None,
    redis_url: options.RedisUrl = None,
    syzygy: options.Syzygy = None,
    data_dir: options.DataDir = None,
    log_format: options.LogFormat = None,
) -> None:
    """Run the API, which takes games and gives out records."""
    from plymill_api import app
    from plymill_cli.cluster.ledger_access import open_ledger

    settings = _start(
        "api",
        syzygy=syzygy,
        database_url=database_url,
        redis_url=redis_url,
        data_dir=data_dir,
        log_format=log_format,
    )
    # For the time before uvicorn takes over. Once it has drained, it calls this too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with open_ledger(settings) as database:
        app.serve(settings, database, host, port)


def aggregator(
    metrics_host: options.Host = LOOPBACK,
    metrics_port: Annotated[int, options.port_option("For Prometheus.")] = options.METRICS_PORT,
    database_url: options.DatabaseUrl = None,
    redis_url: options.RedisUrl = None,
    data_dir: options.DataDir = None,
    log_format: options.LogFormat = None,
) -> None:
    """Run an aggregator, which plans games, feeds the workers and scores their results."""
    from plymill_cli.cluster.ledger_access import open_ledger
    from plymill_workers.aggregator import run_aggregator

    settings = _start(
        "aggregator",
        database_url=database_url,
        redis_url=redis_url,
        data_dir=data_dir,
        log_format=log_format,
    )
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # Set from another thread: a handler may interrupt one that holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    with open_ledger(settings) as database:
        run_aggregator(settings, database, metrics_host, metrics_port, stop)


def worker(
    jobs: options.Jobs = None,
    cpus: options.Cpus = None,
    redis_url: options.RedisUrl = None,
    engine: options.EnginePath = None,
    data_dir: options.DataDir = None,
    log_format: options.LogFormat = None,
) -> None:
    """Run a worker, with one pinned engine for each slot. It needs only Redis."""
    from plymill.engine.cpus import place
    from plymill.engine.locate import find_engine
    from plymill_workers.worker import Worker

    settings = _start(
        "worker",
        redis_url=redis_url,
        engine=engine,
        cpus=cpus,
        data_dir=data_dir,
        log_format=log_format,
    )
    Worker(settings.required_redis_url(), find_engine(settings), place(jobs, settings.cpus)).run()


def flower(
    host: options.Host = LOOPBACK,
    port: Annotated[int, options.port_option("Flower's port.")] = options.FLOWER_PORT,
    redis_url: options.RedisUrl = None,
    data_dir: options.DataDir = None,
    log_format: options.LogFormat = None,
) -> None:
    """Run Flower, which shows workers and tasks.

    Its login is PLYMILL_FLOWER_LOGIN, or else the one in the data folder's flower.login.
    """
    from plymill_workers.dashboard import run_flower

    settings = _start("flower", redis_url=redis_url, data_dir=data_dir, log_format=log_format)
    run_flower(settings, host, port)
