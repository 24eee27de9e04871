"""PGN that is still being written: which of its games are whole, without reading their moves."""

import re

# The last line of a game's moves, up to the next game's first tag.
_GAME_START = re.compile(rb"(?m)^(?!\[[A-Za-z])[ \t]*\S.*\n\s*(?=\[[A-Za-z])")
_END = re.compile(rb"(?:^|[\s})])(?:1-0|0-1|1/2-1/2|\*|[-+]/[-+]|0-0)$")
_NAMING_TAG = re.compile(rb'(?m)^\[(?:White|Black|Round|Board|GameURL) ".*')
END_BYTES = 10


def whole_games(text: bytes) -> tuple[list[bytes], bytes]:
    """Return the games that end in a result, and what has been written of the next.

    >>> whole_games(b'[White "A"]\\n\\n1. e4 *\\n\\n[White "B"]\\n\\n1. d')
    ([b'[White "A"]\\n\\n1. e4 *'], b'[White "B"]\\n\\n1. d')
    """
    # A file may have its new length before its new content.
    text = text.partition(b"\0")[0].removeprefix(b"\xef\xbb\xbf").lstrip()
    # A bracket alone may open the next game, or a clock's time.
    text, bracket = (text[:-1], b"[") if text.endswith(b"[") else (text, b"")
    starts = [0, *(found.end() for found in _GAME_START.finditer(text))]
    parts = [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    rest = b"" if _END.search(parts[-1].rstrip()[-END_BYTES:]) else parts.pop()
    return [part.rstrip() for part in parts], rest + bracket


def pairing_of(game: bytes) -> bytes:
    """Return what is the same in each version of a game."""
    return b"".join(_NAMING_TAG.findall(game))
