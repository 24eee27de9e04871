"""What goes wrong in one game, and how a notice names its file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from pydantic import ValidationError

from plymill.model.game import Game, Notice
from plymill.reading.limits import Limits

#: The error of a piece of a file that is no game. A file of such pieces alone is refused.
NOT_A_GAME = "not_a_game"
#: The warning on a game that the input ends in, before its result.
ENDS_EARLY = "ends_early"

NAME_CHARACTERS = 200
# Files seldom differ only further up than this, and a sender's path may be of any depth.
MOST_FOLDERS = 8


class GameError(Exception):
    """Rejects one game. It never leaves the reader, which makes a record of it."""

    def __init__(self, code: str, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.notice = Notice(code, message, line)


def too_big(limits: Limits, line: int) -> GameError:
    return GameError("limit", f"The game is bigger than {limits.describe('max_game_bytes')}.", line)


def too_deep(limits: Limits, line: int | None) -> GameError:
    return GameError("limit", f"Brackets nest past {limits.describe('max_nesting')}.", line)


def first_fault(error: ValidationError) -> str:
    """Return a sentence on the first thing that is wrong with one line of JSON."""
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return "Its JSON is broken."
    place = ".".join(map(str, first["loc"]))
    return f'The field "{place}": {first["msg"]}.' if place else f"{first['msg']}."


def shown_name(name: str) -> str:
    """Return a name that is safe to print and to store. Its end tells most."""
    end = name if len(name) <= NAME_CHARACTERS else "…" + name[1 - NAME_CHARACTERS :]
    return "".join(c if c.isprintable() else "?" for c in end) or "file"


def short_names(names: Sequence[str]) -> list[str]:
    """Return each name with only the folders that tell it from the others.

    So a name is the same wherever the files lie, and a server learns no more than it needs.

    >>> short_names(["/home/ann/r1/games.pgn", "/home/ann/r2/games.pgn", "/home/ann/notes.pgn"])
    ['r1/games.pgn', 'r2/games.pgn', 'notes.pgn']
    """
    paths = [(name.rstrip("/"),) if "://" in name else PurePath(name).parts for name in names]
    lengths = range(1, MOST_FOLDERS + 1)
    endings = Counter(end for path in set(paths) for end in {path[-n:] for n in lengths})
    ends = (
        next((path[-n:] for n in lengths if endings[path[-n:]] == 1), path[-1:]) for path in paths
    )
    return [
        shown_name("/".join(end).replace("//", "/") if end[1:] else "".join(end)) for end in ends
    ]


def in_file(game: Game, file: str | None) -> Game:
    """Return *game* with *file* named in its error and its warnings."""
    if file is None or not (game.error or game.warnings):
        return game
    return replace(
        game,
        error=game.error and replace(game.error, file=file),
        warnings=tuple(replace(warning, file=file) for warning in game.warnings),
    )
