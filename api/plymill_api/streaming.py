"""Sending reports."""

from collections.abc import Iterable, Mapping
from typing import Any

from fastapi.responses import StreamingResponse

from plymill.model.choices import Format
from plymill.render.formats import MEDIA_TYPES

_RECORDS = {"type": "array", "items": {"$ref": "#/components/schemas/Record"}}
OPENAPI_REPORTS: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "A record for each game, in the format asked for.",
        "content": {
            media_type.partition(";")[0]: {"schema": _RECORDS} if format == Format.JSON else {}
            for format, media_type in MEDIA_TYPES.items()
        },
    }
}


def stream(
    chunks: Iterable[str | bytes], format: Format, headers: Mapping[str, str] | None = None
) -> StreamingResponse:
    # Reports hold users' text, which a browser must not take for a page.
    safe = {"X-Content-Type-Options": "nosniff", **(headers or {})}
    return StreamingResponse(chunks, headers=safe, media_type=MEDIA_TYPES[format])
