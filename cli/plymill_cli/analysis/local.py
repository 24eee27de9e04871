"""Doing a job on this machine's cores."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from plymill.engine.cpus import Placement
from plymill.local.analysis import local_run
from plymill.model.game import Game
from plymill.model.record import Report
from plymill.planning.order import Order
from plymill.settings import Settings
from plymill_cli.analysis.job import Job
from plymill_cli.inputs import read_inputs
from plymill_cli.messages import say
from plymill_cli.output import write_reports
from plymill_cli.progress import show_progress

# An engine idles while its thread waits for one that reads or scores. The default is 5 ms.
THREAD_SWITCH_SECONDS = 0.0005


def run_locally(job: Job, settings: Settings, placement: Placement) -> int:
    """Return the exit status."""
    with searching(read_inputs(job.files), job.order, settings, placement) as reports:
        return write_reports(reports, job.format, job.output, per_move=job.per_move)


@contextmanager
def searching(
    games: Iterable[Game], order: Order, settings: Settings, placement: Placement
) -> Iterator[Iterator[Report]]:
    """Give the reports as they come, with their progress on standard error."""
    logging.basicConfig(format="%(message)s")
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    try:
        with local_run(order, settings, placement) as run, show_progress() as meter:
            yield run.reports(games, meter.update)
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from here: what was searched is in the cache.")
        raise
    say(meter.summary())
