"""What goes wrong in one game, and how its text is shown in a message."""

from plymill.model.game import Notice
from plymill.reading.limits import Limits


class GameError(Exception):
    """Rejects one game. It never leaves the reader, which makes a record of it."""

    def __init__(self, code: str, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.notice = Notice(code, message, line)


def too_big(limits: Limits, line: int) -> Notice:
    return Notice("limit", f"The game is bigger than {limits.describe('max_game_bytes')}.", line)


def too_deep(limits: Limits, line: int | None) -> GameError:
    return GameError("limit", f"Brackets nest past {limits.describe('max_nesting')}.", line)
