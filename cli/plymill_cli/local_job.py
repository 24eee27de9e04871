"""Doing a job on this machine's cores."""

import logging
import sys

from plymill.local import local_run
from plymill.search.cpus import Placement
from plymill.settings import Settings
from plymill_cli.inputs import read_inputs
from plymill_cli.job import Job
from plymill_cli.messages import say
from plymill_cli.output import write_reports
from plymill_cli.progress import show_progress

# An engine idles while its thread waits for one that reads or scores. The default is 5 ms.
THREAD_SWITCH_SECONDS = 0.0005


def run_locally(job: Job, settings: Settings, placement: Placement) -> int:
    """Return the exit status."""
    logging.basicConfig(format="%(message)s")
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    games = read_inputs(job.files)
    try:
        with local_run(job.order(), settings, placement) as run, show_progress() as meter:
            reports = run.reports(games, meter.update)
            status = write_reports(reports, job.format, job.output, per_move=job.per_move)
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from here: what was searched is in the cache.")
        raise
    say(meter.summary())
    return status
