"""How games, records and events are stored: as JSON, deflated to about a fifth.

So the fields of whatever is packed are a stored format, which every later release must read.
"""

import zlib
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

Stored = TypeVar("Stored")

_FASTEST = 1
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def pack(value: object) -> bytes:
    return zlib.compress(_adapter(type(value)).dump_json(value), _FASTEST)


def unpack(kind: type[Stored], packed: bytes) -> Stored:
    value: Stored = _adapter(kind).validate_json(zlib.decompress(packed))
    return value
