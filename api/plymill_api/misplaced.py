"""Catching search options in a JSON body, where they would silently mean the default."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from plymill.model.errors import InputError
from plymill_api.options import SearchOptions
from plymill_api.upload import Upload

PEEKED_BYTES = 1 << 16
#: After the games, a wrapper has few fields, and so few other arrays.
TRIED_ARRAY_ENDS = 8
SEARCH_OPTIONS = {"preset", "depth", "nodes"}

_GAMES = re.compile(r'"games"\s*:\s*\[')


def refuse_misplaced_options(body: Upload, query: SearchOptions) -> None:
    """Raise if only a JSON body names a search."""
    if any(getattr(query, name) for name in SEARCH_OPTIONS):
        return
    for _, file in body.files:
        for outline in _outlines(file):
            if isinstance(outline, dict) and (named := outline.keys() & SEARCH_OPTIONS):
                raise InputError(f'The body has "{min(named)}". Options go in the query.')


def _outlines(file: BinaryIO) -> Iterator[object]:
    """Yield the body's first document or, of a long wrapper, what stands around its games."""
    size, head = file.seek(0, os.SEEK_END), _peek(file, 0).lstrip()
    with suppress(ValueError, RecursionError):
        yield json.JSONDecoder().raw_decode(head)[0]
        return
    if size > PEEKED_BYTES and (games := _GAMES.search(head)):
        tail = _peek(file, size - PEEKED_BYTES)
        endings = [tail[end.start() :] for end in list(re.finditer("]", tail))[-TRIED_ARRAY_ENDS:]]
        for ending in ("]}", *endings):
            with suppress(ValueError, RecursionError):
                yield json.loads(head[: games.end()] + ending)


def _peek(file: BinaryIO, offset: int) -> str:
    file.seek(offset)
    return file.read(PEEKED_BYTES).decode("utf-8-sig", "replace")
