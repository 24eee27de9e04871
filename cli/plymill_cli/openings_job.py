"""Building a set of stored openings, on this machine or on a cluster, and showing sets."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from plymill.connection import Connection
from plymill.errors import EngineError, InputError
from plymill.games.game import Game
from plymill.openings import local, remote
from plymill.openings.choosing import commonest, named_lines, played_lines
from plymill.openings.summary import MAX_LINES, MAX_POSITIONS, Build, BuildRequest, SetSummary
from plymill.position.request import DEFAULT_DEPTH
from plymill.record import status_as_read
from plymill.render.columns import Column, Columns, counted, paragraph
from plymill.search.cpus import Placement
from plymill.settings import Settings
from plymill_cli.inputs import read_inputs
from plymill_cli.messages import say
from plymill_cli.output import Outcome, write_text
from plymill_cli.progress import LOG_SECONDS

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

    def games() -> Iterator[Game]:
        for index, game in enumerate(read_inputs(files or ())):
            outcome.add(index, game.tags, status_as_read(game), game.error)
            yield game

    if files:
        played = list(played_lines(games()))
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
    stall = None

    def follow(build: Build) -> None:
        nonlocal stall
        if build.stalled and build.stalled != stall:
            say(f"Waiting: {build.stalled}")
        stall = build.stalled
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
        write_text(_table(summaries), None)
    else:
        say("There are no sets of openings. `plymill openings build NAME` makes one.")


def _table(summaries: Sequence[SetSummary]) -> Iterator[str]:
    columns = Columns(
        Column("Name", max(len("Name"), *(len(each.name) for each in summaries))),
        Column("Positions", 9, is_number=True),
        Column("Search", 16),
        Column("Digest", 16),
        Column("Engine", 18),
    )
    yield columns.header()
    for each in summaries:
        if held := each.contents:
            engine = held.engine.partition(" (")[0]
            yield columns.row(each.name, f"{held.positions:,}", held.preset, held.digest, engine)
        else:
            yield columns.row(each.name)
        if build := each.build:
            done = f"{build.searched:,} of {counted(build.positions, 'position')}"
            yield paragraph(f"Being built: {done}. {build.stalled or ''}", indent=2)
        if each.error:
            yield paragraph(f"Failed: {each.error}", indent=2)
