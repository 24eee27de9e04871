"""Options that several commands share. Where one is left out, its variable or default applies."""

from pathlib import Path
from typing import Annotated

import typer

from plymill.model.choices import PresetName

API_PORT = 8000
METRICS_PORT = 9808
FLOWER_PORT = 5555


def _setting(flag: str, metavar: str, help: str) -> object:
    variable = f"PLYMILL_{flag.removeprefix('--').replace('-', '_').upper()}"
    return typer.Option(
        flag, metavar=metavar, help=help, envvar=variable, rich_help_panel="Settings"
    )


def port_option(help: str) -> object:
    return typer.Option(min=0, max=65535, metavar="PORT", help=f"{help} 0 takes any free one.")


DataDir = Annotated[
    Path | None, _setting("--data-dir", "DIR", "Holds the database, the cache and the engine.")
]
DatabaseUrl = Annotated[
    str | None, _setting("--database-url", "URL", "By default, SQLite in the data folder.")
]
RedisUrl = Annotated[str | None, _setting("--redis-url", "URL", "Such as redis://host:6379/0.")]
EnginePath = Annotated[str | None, _setting("--engine", "PATH", "The Stockfish to use.")]
Syzygy = Annotated[str | None, _setting("--syzygy", "DIR", "A folder of endgame tables.")]
Server = Annotated[
    str | None, _setting("--server", "URL", "Analyse on this cluster, not on this machine.")
]
ApiKey = Annotated[str | None, _setting("--api-key", "KEY", "The key for --server.")]
LogFormat = Annotated[str | None, _setting("--log-format", "text|json", "By default, text.")]

Host = Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", min=1, max=1024, metavar="N", help="Engines to run. By default, one a CPU."
    ),
]
Cpus = Annotated[
    str | None, _setting("--cpus", "LIST", "CPUs to pin engines to: auto, none, or such as 0-3,8.")
]

PresetOption = Annotated[
    PresetName | None, typer.Option("--preset", help="How hard to search. By default, standard.")
]
Depth = Annotated[
    int | None, typer.Option(metavar="N", help="Search every position to this depth instead.")
]
Nodes = Annotated[
    int | None, typer.Option(metavar="N", help="Search every position for this many nodes instead.")
]
Lines = Annotated[int | None, typer.Option(metavar="N", help="With --depth or --nodes: how many.")]
Openings = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Take opening evaluations from this stored set."),
]
