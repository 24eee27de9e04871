"""Errors and warnings in words, and the games that they concern."""

from plymill.model.game import Notice

# A tag may be as long as a game.
NAME_CHARACTERS = 60


def player(tags: dict[str, str], side: str) -> str:
    name = tags.get(side) or "?"
    return name if len(name) <= NAME_CHARACTERS else name[: NAME_CHARACTERS - 1] + "…"


def game_title(index: int, tags: dict[str, str]) -> str:
    """Name a game as people count: from 1."""
    if not tags.keys() & {"White", "Black"}:
        return f"Game {index + 1}"
    return f"Game {index + 1} ({player(tags, 'White')} - {player(tags, 'Black')})"


def notice_text(kind: str, notice: Notice) -> str:
    return f"{', '.join([kind, *_place(notice)])}: {_message(notice)}"


def located(notice: Notice) -> str:
    """Return a notice's message, after its file and line where it has them.

    >>> located(Notice("illegal_move", "No.", 7)), located(Notice("limit", "No.", 7, "a.pgn"))
    ('Line 7: No.', 'a.pgn, line 7: No.')
    """
    place = ", ".join(_place(notice))
    return f"{place if notice.file else place.capitalize()}: {_message(notice)}".removeprefix(": ")


def _message(notice: Notice) -> str:
    """That of a refused file begins with the file's name, for readers of the JSON."""
    return notice.message.removeprefix(f"{notice.file}: ")


def _place(notice: Notice) -> list[str]:
    return [part for part in (notice.file, notice.line and f"line {notice.line}") if part]
