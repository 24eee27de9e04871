"""Errors and warnings in words, and the games that they concern."""

from plymill.games.game import Notice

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
    parts = kind, notice.file, notice.line and f"line {notice.line}"
    return f"{', '.join(part for part in parts if part)}: {notice.message}"
