"""Analysing and scoring on this machine, with no server."""

import logging
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import Unpack

from plymill.engine.cpus import Placement, place
from plymill.engine.locate import find_engine
from plymill.engine.pool import SlotPool
from plymill.local import positions
from plymill.local.cache import CACHE_FILE, LocalCache
from plymill.local.openings import load_openings
from plymill.local.runner import LocalRun
from plymill.model.choices import DEFAULT_MODEL, ModelName
from plymill.model.errors import InputError
from plymill.model.game import Game
from plymill.model.position import PositionReport
from plymill.model.record import Record
from plymill.planning.order import Options, Order, PositionOptions, choose, position_request
from plymill.reading.limits import Limits
from plymill.reading.read import read_sources
from plymill.reading.sources import Games, sources_of
from plymill.scoring.score import score_as_read
from plymill.settings import Settings, load

log = logging.getLogger(__name__)


def analyse(
    games: Games, *, jobs: int | None = None, **options: Unpack[Options]
) -> Generator[Record]:
    """Search *games* on this machine, and yield their records in input order.

    A `str` is a path or a site's address: pass the text of games as bytes.
    *jobs* engines run, by default one a CPU. They start with the first record that is asked for,
    and stop after the last, or when the generator is closed or dropped.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"At least one engine must run, not {jobs}.")
    order, settings, read = Order(**options), load(Settings), _read(games)
    placement = place(jobs, settings.cpus)

    def records() -> Generator[Record]:
        with local_run(order, settings, placement) as run:
            for report in run.reports(read):
                yield report.record

    return records()


def score(games: Games, *, model: str = DEFAULT_MODEL) -> Iterator[Record]:
    """Yield the records that the evaluations which came with *games* give. No engine is needed."""
    chosen = choose(ModelName, "model", model)
    return (score_as_read(game, index, chosen) for index, game in enumerate(_read(games)))


def analyse_position(fen: str | None = None, **options: Unpack[PositionOptions]) -> PositionReport:
    """Return the best lines in a position: *fen* or the usual start, after any `moves`."""
    return positions.analyse_position(position_request(fen, options), load(Settings))


@contextmanager
def local_run(order: Order, settings: Settings, placement: Placement) -> Iterator[LocalRun]:
    """Start the engines and open the cache, for as long as the block lasts."""
    openings = load_openings(settings, order.openings)
    with (
        closing(SlotPool(find_engine(settings), placement)) as pool,
        closing(LocalCache(settings.data_dir / CACHE_FILE)) as cache,
    ):
        yield LocalRun(pool, cache, order.chosen_preset(), order.chosen_model(), openings)


def _read(games: Games) -> Iterator[Game]:
    return read_sources(sources_of(games, log.info, log.warning), load(Limits))
