"""The exported functions that analyse and score on this machine."""

import logging
from collections.abc import Generator, Iterator
from typing import Unpack

from plymill.engine.cpus import place
from plymill.local.backend import LocalBackend
from plymill.local.protocol import Observer
from plymill.model.choices import DEFAULT_MODEL, ModelName
from plymill.model.errors import InputError
from plymill.model.game import Game
from plymill.model.position import PositionReport
from plymill.model.record import Record
from plymill.planning.order import (
    Options,
    Order,
    PositionOptions,
    choose,
    choose_scale,
    position_request,
)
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
    return LocalBackend(settings, place(jobs, settings.cpus)).review(read, order, Observer())


def score(
    games: Games, *, model: str = DEFAULT_MODEL, rating_scale: str | None = None
) -> Iterator[Record]:
    """Yield the records that the evaluations which came with *games* give. No engine is needed."""
    chosen, scale = choose(ModelName, "model", model), choose_scale(rating_scale)
    return (
        score_as_read(game.on_scale(scale), index, chosen)
        for index, game in enumerate(_read(games))
    )


def analyse_position(fen: str | None = None, **options: Unpack[PositionOptions]) -> PositionReport:
    """Return the best lines in a position: *fen* or the usual start, after any `moves`."""
    request = position_request(fen, options)
    return LocalBackend(load(Settings)).position(request, Observer())


def _read(games: Games) -> Iterator[Game]:
    return read_sources(sources_of(games, log.info, log.warning), load(Limits))
