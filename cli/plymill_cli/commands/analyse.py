"""`plymill analyse`: the main job."""

import typer

from plymill.model.choices import DEFAULT_MODEL
from plymill_cli import options
from plymill_cli.inputs import Files, Most, Since, with_bounds
from plymill_cli.output import FormatOption, ModelOption, MovesOption, OutputOption, choose_format


def analyse(
    files: Files,
    since: Since = None,
    most: Most = None,
    preset: options.PresetOption = None,
    depth: options.Depth = None,
    nodes: options.Nodes = None,
    lines: options.Lines = None,
    openings: options.Openings = None,
    model: ModelOption = DEFAULT_MODEL,
    format: FormatOption = None,
    output: OutputOption = None,
    moves: MovesOption = False,
    jobs: options.Jobs = None,
    cpus: options.Cpus = None,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    engine: options.EnginePath = None,
    data_dir: options.DataDir = None,
) -> None:
    """Search games with Stockfish and score them, on this machine or on a cluster."""
    from plymill.planning.order import Order
    from plymill.settings import Settings, load
    from plymill_cli.analysis.job import Job

    settings = load(
        Settings, server=server, api_key=api_key, engine=engine, cpus=cpus, data_dir=data_dir
    )
    order = Order(
        preset=preset, depth=depth, nodes=nodes, lines=lines, openings=openings, model=model
    )
    job = Job(with_bounds(files, since, most), order, choose_format(format, output), output, moves)
    if settings.server:
        from plymill.client.client import Client
        from plymill_cli.analysis.remote import run_remotely

        with Client(settings.server, settings.api_key) as client:
            raise typer.Exit(run_remotely(job, client))

    from plymill.engine.cpus import place
    from plymill_cli.analysis.local import run_locally

    raise typer.Exit(run_locally(job, settings, place(jobs, settings.cpus)))
