"""Streams of JSON objects, one a line."""

from collections.abc import Iterable, Iterator

from plymill.model.text import UNPRINTABLE


def as_lines(objects: Iterable[str]) -> Iterator[str]:
    return (_escaped(text) + "\n" for text in objects)


def as_array(objects: Iterable[str]) -> Iterator[str]:
    before = "[\n"
    for text in objects:
        yield before + _escaped(text)
        before = ",\n"
    yield "[]\n" if before == "[\n" else "\n]\n"


def _escaped(text: str) -> str:
    """Escape the controls that JSON allows, but terminals obey and line readers split at."""
    if text.isascii() and "\x7f" not in text:
        return text
    return UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
