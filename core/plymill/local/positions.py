"""Analysing positions on this machine."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from queue import SimpleQueue

from plymill.engine.cpus import Placement
from plymill.engine.locate import Installation, find_engine
from plymill.engine.pool import SlotPool
from plymill.engine.tablebase import open_tables, probe
from plymill.local.cache import CACHE_FILE, LocalCache
from plymill.model.errors import EngineError, InputError
from plymill.model.game import Game
from plymill.model.position import PositionReport, PositionRequest
from plymill.model.replay import final_board
from plymill.planning.position import Answer, assignment_for, describe, game_over, preset_for
from plymill.planning.presets import Preset
from plymill.planning.unit import MAX_TRIES, Findings, Found
from plymill.reading.limits import Limits
from plymill.reading.position import game_asked_for
from plymill.settings import Settings, load


def analyse_position(request: PositionRequest, settings: Settings) -> PositionReport:
    """Search with the engine, cache and endgame tables of *settings*, and return when done.

    Raise `InputError` for a bad position or a `game_id`, and `EngineError` if the engine fails.
    """
    game, preset = game_asked_for(request, load(Limits), _no_stored_game), preset_for(request)
    tables = partial(probe, folders=settings.syzygy)
    if settings.syzygy:
        # A mistyped folder stops the command before the search.
        open_tables(settings.syzygy).close()
    if game_over(final_board(game)):
        return describe(game, preset, None, tables)
    engine = find_engine(settings)
    [(_, found)] = search_positions([game], preset, engine, settings, Placement(1, ()))
    return describe(game, preset, Answer(engine.identity, found), tables)


def _no_stored_game(_: str) -> Game:
    raise InputError("Games are stored on a server. Name it with --server.")


def search_positions(
    games: Iterable[Game],
    preset: Preset,
    engine: Installation,
    settings: Settings,
    placement: Placement,
) -> Iterator[tuple[int, Found]]:
    """Yield each game's index with the search of its last position, in the order of finishing."""
    results: SimpleQueue[tuple[int, Findings | Exception]] = SimpleQueue()
    awaited: dict[int, str] = {}

    def post(index: int, result: Findings | Exception) -> None:
        results.put((index, result))

    with (
        closing(SlotPool(engine, placement)) as pool,
        closing(LocalCache(settings.data_dir / CACHE_FILE)) as cache,
    ):
        for index, game in enumerate(games):
            unit = assignment_for(game, preset).unit
            if findings := cache.get(key := unit.key(engine.identity)):
                yield index, findings[0]
            else:
                awaited[index] = key
                pool.submit(unit, index, partial(post, index))
        while awaited:
            index, result = results.get()
            if isinstance(result, EngineError):
                raise EngineError(f"The engine failed {MAX_TRIES} times. The last time, {result}.")
            if isinstance(result, Exception):
                raise result
            cache.put(awaited.pop(index), result)
            yield index, result[0]
