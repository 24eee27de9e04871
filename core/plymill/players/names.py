"""Finding a player by a name as someone types it."""

import re
from collections.abc import Iterable, Mapping

import chess

from plymill.model.errors import InputError, NotFoundError
from plymill.model.folding import folded
from plymill.model.notices import player
from plymill.model.tags import SIDES
from plymill.model.text import quote

LISTED_NAMES = 5


def name_key(name: str) -> tuple[str, ...]:
    """Return what is the same in all spellings of a name.

    >>> name_key("Réti, Richard") == name_key("richard RETI")
    True
    """
    return tuple(sorted(re.findall(r"[^\s,.]+", folded(player({"": name}, "")))))


def may_be(wanted: str, name: str) -> bool:
    """Say whether *name* has every word of *wanted*."""
    return set(name_key(wanted)) <= set(name_key(name))


def color_of(name: str, tags: dict[str, str]) -> chess.Color | None:
    """Return the side that the player of this whole name had, unless that is neither or both."""
    key = name_key(name)
    colors = [color for color, side in SIDES.items() if name_key(player(tags, side)) == key]
    return colors[0] if len(colors) == 1 else None


def choose_name(wanted: str, games: Mapping[str, int]) -> str:
    """Return the usual spelling of the one player meant, given the *games* under each name.

    >>> choose_name("tal", {"Tal, Mikhail": 9, "Mikhail Tal": 1, "Talbot, Ann": 3})
    'Tal, Mikhail'
    """
    spellings: dict[tuple[str, ...], str] = {}
    for name in sorted(games, key=lambda name: (-games[name], name)):
        spellings.setdefault(name_key(name), name)
    spellings.pop(("?",), None)
    if not name_key(wanted):
        raise InputError("Give the player's name.")
    if whole := spellings.get(name_key(wanted)):
        return whole
    found = [name for name in spellings.values() if may_be(wanted, name)]
    if len(found) > 1:
        raise InputError(f"{quote(wanted)} fits several players: {_listed(found)}.")
    if not found:
        others = f" Those with the most games: {_listed(spellings.values())}." * bool(spellings)
        raise NotFoundError(f"No game has a player named {quote(wanted)}.{others}")
    return found[0]


def require_known(wanted: str, games: Mapping[str, int]) -> None:
    """Raise as `choose_name` does if nobody may be meant. Several may."""
    if not any(may_be(wanted, name) for name in games):
        choose_name(wanted, games)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(quote, list(names)[:LISTED_NAMES]))
