"""`plymill mcp`: the connector for assistants."""

from contextlib import ExitStack, closing
from importlib.util import find_spec
from typing import Annotated

import typer

from plymill.model.choices import PresetName
from plymill.model.errors import SetupError
from plymill_cli import options

EXTRA_MODULES = ("mcp", "resvg_py")

Preset = Annotated[
    PresetName | None,
    typer.Option(help="How hard to search. By default standard for a game, quick for a player."),
]
Depth = Annotated[int | None, typer.Option(metavar="N", help="Search games to this depth instead.")]


def mcp(
    preset: Preset = None,
    depth: Depth = None,
    jobs: options.Jobs = None,
    cpus: options.Cpus = None,
    server: options.Server = None,
    api_key: options.ApiKey = None,
    engine: options.EnginePath = None,
    syzygy: options.Syzygy = None,
    data_dir: options.DataDir = None,
) -> None:
    """Let an assistant review games and positions, by the Model Context Protocol."""
    if not all(map(find_spec, EXTRA_MODULES)):
        raise SetupError("This command needs the extra `mcp`. In a checkout: pip install '.[mcp]'.")
    from plymill.engine.cpus import place
    from plymill.planning.order import Order
    from plymill.settings import Settings, load
    from plymill_cli.assistant.analyst import Analyst, LocalAnalyst, RemoteAnalyst
    from plymill_cli.assistant.server import Tools, build_server

    settings = load(
        Settings,
        server=server,
        api_key=api_key,
        engine=engine,
        cpus=cpus,
        syzygy=syzygy,
        data_dir=data_dir,
    )
    for_game = Order(preset=preset, depth=depth)
    for_player = for_game if preset or depth else Order(preset=PresetName.QUICK)
    with ExitStack() as stack:
        analyst: Analyst = (
            stack.enter_context(closing(RemoteAnalyst(settings.server, settings.api_key)))
            if settings.server
            else LocalAnalyst(settings, place(jobs, settings.cpus))
        )
        build_server(Tools(analyst, for_game, for_player)).run()
