"""Analysing positions on this machine."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from queue import SimpleQueue

from plymill.errors import EngineError, InputError
from plymill.games.game import Game
from plymill.games.limits import Limits
from plymill.ledger.local_cache import CACHE_FILE, LocalCache
from plymill.position.describe import describe
from plymill.position.report import PositionReport
from plymill.position.request import PositionRequest
from plymill.position.search import Answer, assignment_for, final_board, game_over
from plymill.position.subject import game_asked_for
from plymill.position.tablebase import open_tables
from plymill.search.cpus import Placement
from plymill.search.locate import Installation, find_engine
from plymill.search.pool import SlotPool
from plymill.search.presets import Preset
from plymill.search.slot import MAX_TRIES
from plymill.search.unit import Findings, Found
from plymill.settings import Settings, load


def analyse_position(request: PositionRequest, settings: Settings) -> PositionReport:
    """Search with the engine, cache and endgame tables of *settings*, and return when done.

    Raise `InputError` for a bad position or a `game_id`, and `EngineError` if the engine fails.
    """
    game, preset = game_asked_for(request, load(Limits), _no_stored_game), request.preset()
    if settings.syzygy:
        # A mistyped folder stops the command before the search.
        open_tables(settings.syzygy).close()
    if game_over(final_board(game)):
        return describe(game, preset, None, None)
    engine = find_engine(settings)
    [(_, found)] = search_positions([game], preset, engine, settings, Placement(1, ()))
    return describe(game, preset, Answer(engine.identity, found), settings.syzygy)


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
