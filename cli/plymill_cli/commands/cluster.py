"""`plymill up`, each role of a cluster by itself, and `doctor`."""

import logging
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plymill.cluster.listening import LOOPBACK
from plymill.model.errors import InputError
from plymill.model.text import printable
from plymill_cli import options
from plymill_cli.commands.games import write_analysis
from plymill_cli.inputs import open_sources
from plymill_cli.messages import ALL_WELL, SOME_FAILED, say
from plymill_cli.output import check_output, choose_format
from plymill_cli.resources import open_ledger, settings_of

if TYPE_CHECKING:
    from plymill.settings import Settings

Host = Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")]
ApiPort = Annotated[int, options.port("The API's port.")]
MetricsPort = Annotated[int, options.port("For Prometheus.")]
HealthPort = Annotated[int | None, options.port("Serve /healthz here, for a supervisor.")]
FlowerPort = Annotated[int, options.port("Flower's port.")]


def up(
    context: typer.Context,
    files: Annotated[
        list[Path] | None,
        options.files(
            "Send these games through the cluster, print the results and stop.", readable=True
        ),
    ] = None,
    port: ApiPort = options.API_PORT,
    metrics_port: MetricsPort = options.METRICS_PORT,
    flower_port: FlowerPort = options.FLOWER_PORT,
    no_flower: Annotated[bool, options.flag("--no-flower", "Leave Flower out.")] = False,
    jobs: options.Jobs = None,
    cpus: options.Cpus = None,
    preset: options.Preset = None,
    format: options.OutputFormat = None,
    output: options.Output = None,
    database_url: options.DatabaseUrl = None,
    redis_url: options.RedisUrl = None,
    engine: options.EnginePath = None,
    syzygy: options.Syzygy = None,
    data_dir: options.DataDir = None,
) -> None:
    """Run a whole cluster on this machine, until Ctrl-C."""
    from plymill.client.backend import ServerBackend
    from plymill.planning.order import Order
    from plymill_cli.cluster.startup import Ports, local_cluster

    settings = settings_of(context)
    if files:
        open_sources(files)
        chosen = choose_format(format, output)
        check_output(output, files)
    elif preset or format or output:
        raise InputError("--preset, --format and --output go with files to analyse.")
    # A script's background job starts with SIGINT ignored.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)

    ports = Ports.free(port, metrics_port, None if no_flower else flower_port)
    if files:
        with (
            local_cluster(settings, ports, jobs, sends_games=True) as needs_key,
            # Otherwise a key that is set is for some other server.
            ServerBackend(ports.api_url, settings.api_key if needs_key else None) as backend,
        ):
            raise typer.Exit(write_analysis(backend, files, Order(preset=preset), chosen, output))
    with suppress(KeyboardInterrupt), local_cluster(settings, ports, jobs) as needs_key:
        say(f"Open {ports.api_url} in a browser,")
        say(f"or try: plymill analyse games.pgn --server {ports.api_url}")
        if needs_key:
            say("Both need a key. The command takes it from PLYMILL_API_KEY.")
        say("Ctrl-C stops everything.")
        while True:
            signal.pause()


def serve(
    context: typer.Context,
    host: Host = LOOPBACK,
    port: ApiPort = options.API_PORT,
    database_url: options.DatabaseUrl = None,
    redis_url: options.RedisUrl = None,
    syzygy: options.Syzygy = None,
    data_dir: options.DataDir = None,
    log_format: options.LogFormat = None,
) -> None:
    """Run the API, which takes games and gives out records."""
    from plymill_api import app
    from plymill_cli.cluster.schema_watch import watching_schema

    settings = _start_role(context, "api")
    # For the time before uvicorn takes over. Once it has drained, it calls this too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with open_ledger(settings) as database, watching_schema(database):
        app.serve(settings, database, host, port)


def aggregator(
    context: typer.Context,
    metrics_host: Host = LOOPBACK,
    metrics_port: MetricsPort = options.METRICS_PORT,
    database_url: options.DatabaseUrl = None,
    redis_url: options.RedisUrl = None,
    data_dir: options.DataDir = None,
    log_format: options.LogFormat = None,
) -> None:
    """Run an aggregator, which plans games, feeds the workers and scores their results."""
    from plymill_cli.cluster.schema_watch import watching_schema
    from plymill_workers.aggregator import run_aggregator

    settings = _start_role(context, "aggregator")
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # Set from another thread: a handler may interrupt one that holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    with open_ledger(settings) as database, watching_schema(database):
        run_aggregator(settings, database, metrics_host, metrics_port, stop)


def worker(
    context: typer.Context,
    jobs: options.Jobs = None,
    cpus: options.Cpus = None,
    health_host: Host = LOOPBACK,
    health_port: HealthPort = None,
    redis_url: options.RedisUrl = None,
    engine: options.EnginePath = None,
    data_dir: options.DataDir = None,
    log_format: options.LogFormat = None,
) -> None:
    """Run a worker, with one pinned engine for each slot. It needs only Redis."""
    from plymill.engine.cpus import place
    from plymill.engine.locate import find_engine
    from plymill_workers.worker import run_worker

    settings = _start_role(context, "worker")
    health = None if health_port is None else (health_host, health_port)
    redis_url = settings.required_redis_url()
    run_worker(redis_url, find_engine(settings), place(jobs, settings.cpus), health)


def flower(
    context: typer.Context,
    host: Host = LOOPBACK,
    port: FlowerPort = options.FLOWER_PORT,
    redis_url: options.RedisUrl = None,
    data_dir: options.DataDir = None,
    log_format: options.LogFormat = None,
) -> None:
    """Run Flower, which shows workers and tasks.

    Its login is PLYMILL_FLOWER_LOGIN, or else the one in the data folder's flower.login.
    """
    from plymill_workers.dashboard import run_flower

    settings = _start_role(context, "flower")
    run_flower(settings, host, port)


def _start_role(context: typer.Context, role: str) -> "Settings":
    from plymill.cluster.logs import start_logging
    from plymill_cli.cluster.variables import misspellings

    settings = settings_of(context)
    start_logging(settings, role)
    for sentence in misspellings():
        logging.getLogger(__name__).warning(sentence)
    return settings


def doctor(
    context: typer.Context,
    engine: options.EnginePath = None,
    database_url: options.DatabaseUrl = None,
    redis_url: options.RedisUrl = None,
    data_dir: options.DataDir = None,
) -> None:
    """Check the engine, Redis, the database and the workers, and say how to mend each.

    The exit status is 1 if a check fails.
    """
    from plymill_cli.cluster.checkup import Verdict, examine

    status = ALL_WELL
    for finding in examine(settings_of(context)):
        print(f"{finding.verdict:8} {finding.subject:11} {printable(finding.text)}", flush=True)
        if finding.remedy:
            print(f"{'':20} {printable(finding.remedy)}", flush=True)
        if finding.verdict == Verdict.FAILED:
            status = SOME_FAILED
    raise typer.Exit(status)
