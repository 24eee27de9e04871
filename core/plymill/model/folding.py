"""Names as they are sorted, searched and compared."""

import unicodedata
from functools import lru_cache

from anyascii import anyascii

from plymill.model.text import printable


def folded(text: str) -> str:
    """Return *text* without case or accents, and its Latin letters as on an English keyboard.

    Other scripts keep their letters: in transcription, different people would share a name.

    >>> folded("RÉTI Großmann Michał Søren Yılmaz"), folded("Таль 丁立人")
    ('reti grossmann michal soren yilmaz', 'таль 丁立人')
    """  # noqa: RUF002
    if text.isascii() and text.isprintable():
        return text.lower()
    return "".join(map(_plain, unicodedata.normalize("NFKD", printable(text)).casefold()))


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    if unicodedata.combining(character):
        return ""
    is_latin = unicodedata.name(character, "").startswith(("LATIN", "MODIFIER LETTER"))
    is_punctuation = unicodedata.category(character).startswith("P")
    return anyascii(character).lower() if is_latin or is_punctuation else character
