"""The names under which a browser saves files."""

import re
from urllib.parse import quote

from plymill.model.choices import Format
from plymill.model.text import printable
from plymill.reading.unpack import GAME_NAMES
from plymill_api.pages.rendering import HEADERS

_FORBIDDEN_ON_WINDOWS = re.compile(r'[\\/:*?"<>|]')


def stem(name: str) -> str:
    """Return *name* without the endings of a file of games. Any other full stop is part of it.

    >>> stem("St. Louis"), stem("round 1.2.pgn.gz")
    ('St. Louis', 'round 1.2')
    """
    while (ending := GAME_NAMES.search(name)) and ending.start():
        name = name[: ending.start()]
    return name


def attachment(name: str, format: str) -> dict[str, str]:
    """Return the headers of a file to save. They forbid caches, which go by an address's ending."""
    suffix = "txt" if format == Format.TABLE else format
    safe = quote(_FORBIDDEN_ON_WINDOWS.sub("_", printable(name)), safe="")
    return HEADERS | {"Content-Disposition": f"attachment; filename*=UTF-8''{safe}.{suffix}"}
