"""Doing a job on this machine's cores."""

import logging
import sys
from contextlib import closing

from plymill.ledger.local_cache import CACHE_FILE, LocalCache
from plymill.openings.local import load_openings
from plymill.search.cpus import Placement
from plymill.search.local import LocalRun
from plymill.search.locate import find_engine
from plymill.search.pool import SlotPool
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
    openings = load_openings(settings, job.openings)
    games = read_inputs(job.files)
    try:
        with (
            closing(SlotPool(find_engine(settings), placement)) as pool,
            closing(LocalCache(settings.data_dir / CACHE_FILE)) as cache,
            show_progress() as meter,
        ):
            run = LocalRun(pool, cache, job.chosen_preset(), job.model, openings)
            reports = run.reports(games, meter.update)
            status = write_reports(reports, job.format, job.output, per_move=job.per_move)
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from here: what was searched is in the cache.")
        raise
    say(meter.summary())
    return status
