"""`plymill up`: a whole cluster on this machine."""

import signal
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from plymill.model.errors import InputError
from plymill_cli import options
from plymill_cli.inputs import open_sources
from plymill_cli.messages import say
from plymill_cli.output import FormatOption, OutputOption, choose_format


def up(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILES...]",
            help="Send these games through the cluster, print the results and stop.",
            allow_dash=True,
        ),
    ] = None,
    port: Annotated[int, options.port_option("The API's port.")] = options.API_PORT,
    metrics_port: Annotated[int, options.port_option("For Prometheus.")] = options.METRICS_PORT,
    flower_port: Annotated[int, options.port_option("Flower's port.")] = options.FLOWER_PORT,
    no_flower: Annotated[bool, typer.Option("--no-flower", help="Leave Flower out.")] = False,
    jobs: options.Jobs = None,
    cpus: options.Cpus = None,
    preset: options.PresetOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
    database_url: options.DatabaseUrl = None,
    redis_url: options.RedisUrl = None,
    engine: options.EnginePath = None,
    syzygy: options.Syzygy = None,
    data_dir: options.DataDir = None,
) -> None:
    """Run a whole cluster on this machine, until Ctrl-C."""
    from plymill.client.client import Client
    from plymill.planning.order import Order
    from plymill.settings import Settings, load
    from plymill_cli.analysis.job import Job
    from plymill_cli.analysis.remote import run_remotely
    from plymill_cli.cluster.startup import Ports, local_cluster

    settings = load(
        Settings,
        database_url=database_url,
        redis_url=redis_url,
        engine=engine,
        cpus=cpus,
        syzygy=syzygy,
        data_dir=data_dir,
    )
    job = None
    if files:
        open_sources(files)
        job = Job(files, Order(preset=preset), choose_format(format, output), output)
    elif preset or format or output:
        raise InputError("--preset, --format and --output go with files to analyse.")
    # A script's background job starts out deaf to SIGINT.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)

    ports = Ports.free(port, metrics_port, None if no_flower else flower_port)
    if job:
        with (
            local_cluster(settings, ports, jobs, sends_games=True) as needs_key,
            # Otherwise a key that is set is for some other server.
            closing(Client(ports.api_url, settings.api_key if needs_key else None)) as client,
        ):
            raise typer.Exit(run_remotely(job, client))
    with suppress(KeyboardInterrupt), local_cluster(settings, ports, jobs) as needs_key:
        say(f"Open {ports.api_url} in a browser,")
        say(f"or try: plymill analyse games.pgn --server {ports.api_url}")
        if needs_key:
            say("Both need a key. The command takes it from PLYMILL_API_KEY.")
        say("Ctrl-C stops everything.")
        while True:
            signal.pause()
