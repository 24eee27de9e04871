"""Analysing a position on this machine."""

from plymill.position.report import PositionReport
from plymill.position.request import PositionRequest
from plymill.settings import Settings


def analyse_position(request: PositionRequest, settings: Settings) -> PositionReport:
    """Search with the engine, cache and endgame tables of *settings*, and return when done.

    Raise `InputError` for a bad position or a `game_id`, and `EngineError` if the engine fails.
    """
    raise NotImplementedError
