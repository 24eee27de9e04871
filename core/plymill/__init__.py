"""Chess analysis in bulk: read games, search them with Stockfish, score them.

    for game in plymill.analyse("games.pgn", preset="quick"):
        print(game.tags["White"], game.white.accuracy)

What is exported here is the Python API. The modules behind it may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from plymill.model.errors import (
    ConflictError,
    DeadlineError,
    EngineError,
    InputError,
    LimitError,
    NotFoundError,
    PlymillError,
    QuotaError,
    SetupError,
    StorageFullError,
    UnavailableError,
)

if TYPE_CHECKING:
    from plymill.client.client import Client
    from plymill.client.webhooks import verify_webhook
    from plymill.local.analysis import analyse, analyse_position, score
    from plymill.model.batch import Batch
    from plymill.model.feed import Notification
    from plymill.model.game import Notice
    from plymill.model.members import ListedGame
    from plymill.model.position import PositionReport
    from plymill.model.puzzle import Puzzle
    from plymill.model.record import MoveRecord, Record, Side
    from plymill.model.usage import Usage
    from plymill.players.profile import Profile
    from plymill.wording.records import translated
else:
    # Every command imports this package, so the rest is loaded when it is first used.
    _HOMES = {
        "Batch": "model.batch",
        "Client": "client.client",
        "ListedGame": "model.members",
        "MoveRecord": "model.record",
        "Notice": "model.game",
        "Notification": "model.feed",
        "PositionReport": "model.position",
        "Profile": "players.profile",
        "Puzzle": "model.puzzle",
        "Record": "model.record",
        "Side": "model.record",
        "Usage": "model.usage",
        "analyse": "local.analysis",
        "analyse_position": "local.analysis",
        "score": "local.analysis",
        "translated": "wording.records",
        "verify_webhook": "client.webhooks",
    }

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__():
        return list(__all__)


__all__ = [
    "Batch",
    "Client",
    "ConflictError",
    "DeadlineError",
    "EngineError",
    "InputError",
    "LimitError",
    "ListedGame",
    "MoveRecord",
    "NotFoundError",
    "Notice",
    "Notification",
    "PlymillError",
    "PositionReport",
    "Profile",
    "Puzzle",
    "QuotaError",
    "Record",
    "SetupError",
    "Side",
    "StorageFullError",
    "UnavailableError",
    "Usage",
    "analyse",
    "analyse_position",
    "score",
    "translated",
    "verify_webhook",
]
