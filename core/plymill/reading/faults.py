"""What goes wrong in one game, in any format."""

from plymill.model.game import Notice
from plymill.reading.limits import Limits

#: The error of a piece of a file that is no game. A file of such pieces alone is refused.
NOT_A_GAME = "not_a_game"
#: The warning on a game that the input ends in, before its result.
ENDS_EARLY = "ends_early"


class GameError(Exception):
    """Rejects one game. It never leaves the reader, which makes a record of it."""

    def __init__(self, code: str, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.notice = Notice(code, message, line)


def too_big(limits: Limits, line: int) -> GameError:
    return GameError("limit", f"The game is bigger than {limits.describe('max_game_bytes')}.", line)


def too_deep(limits: Limits, line: int | None) -> GameError:
    return GameError("limit", f"Brackets nest past {limits.describe('max_nesting')}.", line)
