"""Arguments and options that several commands share.

A command names a setting's option among its parameters, and `resources.settings_of` reads it.
Where one is left out, its variable or default applies.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from plymill.model.choices import Format, ModelName, PresetName, RatingScale
from plymill.wording.language import LANGUAGES, language_named

API_PORT = 8000
METRICS_PORT = 9808
FLOWER_PORT = 5555


def flag(name: str, help: str, panel: str | None = None, **more: Any) -> Any:
    """Return an option with no value. Without a metavar, the help would show `<bool>`."""
    return typer.Option(name, metavar="", help=help, rich_help_panel=panel, **more)


def choice(
    names: Iterable[str], help: str, *flags: str, panel: str | None = None, **more: Any
) -> Any:
    """Return an option whose help lists its values. As a metavar, they would be cut mid-word."""
    help = f"{help} One of {', '.join(names)}."
    return typer.Option(*flags, metavar="NAME", help=help, rich_help_panel=panel, **more)


def number(help: str, min: int | None = None, max: int | None = None) -> Any:
    return typer.Option(min=min, max=max, metavar="N", help=help)


def port(help: str) -> Any:
    return typer.Option(min=0, max=65535, metavar="PORT", help=f"{help} 0 takes any free one.")


def files(help: str, *, readable: bool = False) -> Any:
    return typer.Argument(metavar="FILES", help=help, allow_dash=True, readable=readable)


def output_format(names: Iterable[str]) -> Any:
    return choice(names, "By default a table, or what the output's name ends in.", "--format", "-f")


def _setting(flag: str, metavar: str, help: str) -> Any:
    variable = f"PLYMILL_{flag.removeprefix('--').replace('-', '_').upper()}"
    return typer.Option(
        flag, metavar=metavar, help=help, envvar=variable, rich_help_panel="Settings"
    )


Files = Annotated[
    list[Path],
    files(
        "PGN or JSON files, packed or not; folders of them; - for standard input; "
        "lichess:NAME or chesscom:NAME; the address of a Lichess game, tournament or broadcast."
    ),
]
Since = Annotated[
    str | None,
    typer.Option(metavar="DATE", help="With a player's name: only games from this day on."),
]
Most = Annotated[
    str | None,
    typer.Option(
        "--max",
        metavar="N",
        help="With a player's name: the latest N games. By default 100, or all since --since.",
    ),
]

OutputFormat = Annotated[Format | None, output_format(Format)]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
]
Moves = Annotated[bool, flag("--moves", "Give every move of every game, in CSV or a table.")]
Language = Annotated[str, choice(LANGUAGES, "The language of explanations.", parser=language_named)]
Model = Annotated[ModelName, choice(ModelName, "How evaluations are scored.")]
Scale = Annotated[
    RatingScale | None,
    choice(RatingScale, "For estimated ratings. By default, that of where a game was played."),
]

Preset = Annotated[
    PresetName | None, choice(PresetName, "How hard to search, by default standard.")
]
Depth = Annotated[int | None, number("Search every position to this depth instead.")]
Nodes = Annotated[int | None, number("Search every position for this many nodes instead.")]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", min=1, max=1024, metavar="N", help="Engines to run. By default, one a CPU."
    ),
]

DataDir = Annotated[
    Path | None, _setting("--data-dir", "DIR", "Holds the database, the cache and the engine.")
]
DatabaseUrl = Annotated[
    str | None, _setting("--database-url", "URL", "By default, SQLite in the data folder.")
]
RedisUrl = Annotated[str | None, _setting("--redis-url", "URL", "Such as redis://host:6379/0.")]
EnginePath = Annotated[str | None, _setting("--engine", "PATH", "The Stockfish to use.")]
Cpus = Annotated[
    str | None, _setting("--cpus", "LIST", "CPUs to pin engines to: auto, none, or such as 0-3,8.")
]
Syzygy = Annotated[str | None, _setting("--syzygy", "DIR", "A folder of endgame tables.")]
Server = Annotated[
    str | None, _setting("--server", "URL", "Analyse on this cluster, not on this machine.")
]
ApiKey = Annotated[str | None, _setting("--api-key", "KEY", "The key for --server.")]
LogFormat = Annotated[str | None, _setting("--log-format", "text|json", "By default, text.")]
