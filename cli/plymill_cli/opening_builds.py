"""Building a set of stored openings, on this machine or on a cluster, and showing sets."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from plymill.client import openings as remote
from plymill.client.connection import Connection
from plymill.engine.cpus import Placement
from plymill.local import openings as local
from plymill.model.errors import EngineError, InputError
from plymill.model.openings import MAX_LINES, MAX_POSITIONS, Build, BuildRequest, SetSummary
from plymill.model.position import DEFAULT_DEPTH
from plymill.model.text import counted
from plymill.planning.openings.choosing import commonest, named_lines, played_lines
from plymill.render.openings import sets_table
from plymill.settings import Settings
from plymill_cli.inputs import read_inputs
from plymill_cli.messages import say
from plymill_cli.outcome import Outcome
from plymill_cli.output import write_text
from plymill_cli.progress import LOG_SECONDS, StallNotice

CREDIT = "the OCN catalogue by Club d'Escacs Figueres (CC BY 4.0, github.com/escacsfigueres/ocn)"


def request_for(
    files: Sequence[Path] | None, limit: int, min_games: int, depth: int | None, lines: int | None
) -> tuple[BuildRequest, int]:
    """Return what to search, and the exit status that reading *files* has earned."""
    if lines is not None and not 1 <= lines <= MAX_LINES:
        raise InputError(f"A set has from 1 to {MAX_LINES} lines, not {lines}.")
    if limit > MAX_POSITIONS:
        raise InputError(f"A set has at most {MAX_POSITIONS:,} positions.")
    outcome = Outcome(names_faults=True)

    if files:
        played = list(played_lines(outcome.counting_games(read_inputs(files))))
        positions, source = commonest(played, limit, min_games), counted(len(played), "game")
        if not positions:
            raise InputError(
                f"The input has {source} of standard chess from the usual start, and "
                f"--min-games is {min_games}."
            )
    else:
        positions, source = commonest(named_lines(), limit), CREDIT
    say(f"Taking {counted(len(positions), 'position')} from {source}.")
    depth, lines = depth or DEFAULT_DEPTH, lines or MAX_LINES
    return BuildRequest(positions=positions, depth=depth, lines=lines), outcome.finish()


def build_locally(
    settings: Settings, name: str, request: BuildRequest, placement: Placement
) -> SetSummary:
    with _progress(request, "The same command goes on from here.") as advance:
        return local.build(settings, name, request, placement, advance)


def build_remotely(
    server: str, api_key: str | None, name: str, request: BuildRequest
) -> SetSummary:
    stall = StallNotice()

    def follow(build: Build) -> None:
        stall.update(build.stalled)
        advance(build.searched)

    afterwards = "The server goes on building. `plymill openings remove` stops that."
    with (
        closing(Connection(server, api_key)) as connection,
        _progress(request, afterwards) as advance,
    ):
        summary = remote.build(connection, name, request, follow)
    if summary.error:
        raise EngineError(f"{summary.error} The same command searches what is left.")
    return summary


@contextmanager
def _progress(request: BuildRequest, if_stopped: str) -> Iterator[Callable[[int], None]]:
    """Yield what to call with the positions done. They show as a bar, or a line now and then."""
    total, logged, has_bar = len(request.positions), time.monotonic(), sys.stderr.isatty()
    columns = BarColumn(), MofNCompleteColumn(), "positions", TimeRemainingColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, disable=not has_bar)
    task = bar.add_task("", total=total)

    def advance(done: int) -> None:
        nonlocal logged
        bar.update(task, completed=done)
        if not has_bar and time.monotonic() - logged >= LOG_SECONDS:
            logged = time.monotonic()
            say(f"{done:,} of {total:,} positions")

    try:
        with bar:
            yield advance
    except KeyboardInterrupt:
        say(f"Stopped. {if_stopped}")
        raise


def show(summaries: Sequence[SetSummary]) -> None:
    if summaries:
        write_text(sets_table(summaries), None)
    else:
        say("There are no sets of openings. `plymill openings build NAME` makes one.")
