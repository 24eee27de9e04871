"""Receiving a request's body within its limit: one file, a multipart form of files, or JSON."""

import hashlib
from codecs import BOM_UTF8
from collections.abc import AsyncIterator, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    asynccontextmanager,
    nullcontext,
    suppress,
)
from dataclasses import dataclass
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO, TypeVar, cast

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from starlette.datastructures import UploadFile
from starlette.types import Message

from plymill.cluster.ledger.intake import NO_KEY, Idempotency
from plymill.model.errors import InputError, LimitError
from plymill.model.game import Game
from plymill.model.text import printable
from plymill.reading.limits import Limits
from plymill.reading.read import Source, read_sources
from plymill_api.options import SearchOptions

IN_MEMORY_BYTES = 1 << 20
MAX_FILES = 500
SEARCH_OPTIONS = {"preset", "depth", "nodes"}

_FILE = {"type": "string", "format": "binary"}

MAX_FAULTS = 5
Body = TypeVar("Body", bound=BaseModel)


def openapi_body(description: str, example: str) -> dict[str, Any]:
    """Routes read their bodies themselves, as streams, so OpenAPI has to be told of them."""
    form = {"type": "object", "properties": {"file": {"type": "array", "items": _FILE}}}
    content = {
        "text/plain": {"schema": {"type": "string"}, "example": example},
        "application/octet-stream": {"schema": _FILE},
        "multipart/form-data": {"schema": form},
    }
    return {"requestBody": {"required": True, "description": description, "content": content}}


OPENAPI_BODY = openapi_body(
    "PGN or JSON games, packed or not. The content decides, not its type.", "1. e4 e5 *"
)


@dataclass(frozen=True, slots=True)
class Upload:
    files: list[tuple[str, BinaryIO]]

    def games(self, limits: Limits) -> Iterator[Game]:
        return read_sources(self.sources(), limits, upload=True)

    def sources(self) -> list[Source]:
        return [(name, partial(_rewound, file)) for name, file in self.files]

    def content(self) -> bytes:
        """Return the bytes of an upload that is one small file."""
        if len(self.files) != 1:
            raise InputError(f"Send one file, not {len(self.files)}.")
        with _rewound(self.files[0][1]) as file:
            return file.read()

    def refuse_search_options(self, query: SearchOptions) -> None:
        """Refuse a JSON body that names a search if the query does not: it would be ignored."""
        if any(getattr(query, name) for name in SEARCH_OPTIONS):
            return
        for _, file in self.files:
            file.seek(0)
            start = file.read(IN_MEMORY_BYTES).removeprefix(BOM_UTF8)
            with suppress(ValueError):
                fields = from_json(start, allow_partial=True)
                if isinstance(fields, dict) and (named := fields.keys() & SEARCH_OPTIONS):
                    raise InputError(f'The body has "{min(named)}". Options go in the query.')

    def idempotency(self, key: str | None, options: str) -> Idempotency:
        """Return the idempotency *key*, with what tells this request from any other."""
        if key is None:
            return NO_KEY
        whole = hashlib.sha256(options.encode())
        for _, file in self.files:
            file.seek(0)
            whole.update(hashlib.file_digest(cast(Any, file), "sha256").digest())
        return Idempotency(key, whole.hexdigest())


@asynccontextmanager
async def receive(request: Request, max_bytes: int, limit: str) -> AsyncIterator[Upload]:
    """Spool the body, refusing it as soon as it is known to pass *max_bytes*, named *limit*."""
    too_big = LimitError(f"The upload is past {limit}.")
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise too_big
    received = 0

    async def counted() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > max_bytes:
            raise too_big
        return message

    limited = Request(request.scope, counted)
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        async with limited.form(max_files=MAX_FILES) as form:
            yield Upload([_form_file(field, value) for field, value in form.multi_items()])
        return
    with SpooledTemporaryFile(IN_MEMORY_BYTES) as spool:
        body = UploadFile(cast(BinaryIO, spool))
        async for chunk in limited.stream():
            await body.write(chunk)
        yield Upload([("upload", body.file)])


def receive_games(request: Request, limits: Limits) -> AbstractAsyncContextManager[Upload]:
    return receive(request, limits.max_upload_bytes, limits.describe("max_upload_bytes"))


def _rewound(file: BinaryIO) -> AbstractContextManager[BinaryIO]:
    file.seek(0)
    return nullcontext(file)


def _form_file(field: str, value: UploadFile | str) -> tuple[str, BinaryIO]:
    if isinstance(value, str):
        raise InputError(f"The form's field {field[:50]!r} is no file. Options go in the query.")
    return printable(value.filename or field), value.file


def openapi_json(kind: type[BaseModel]) -> dict[str, Any]:
    content = {"application/json": {"schema": kind.model_json_schema()}}
    return {"requestBody": {"required": True, "content": content}}


async def receive_json(request: Request, kind: type[Body], max_bytes: int) -> Body:
    """Return the body, whatever type it claims: `curl -d` calls JSON a form.

    It is refused as soon as it is too big, where FastAPI would first read it whole.
    """
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > max_bytes:
            raise LimitError(f"The request is past the limit of {max_bytes:,} bytes.")
    try:
        return await run_in_threadpool(kind.model_validate_json, body.removeprefix(BOM_UTF8))
    except ValidationError as error:
        faults = error.errors()[:MAX_FAULTS]
        raise RequestValidationError(
            [{**fault, "loc": [".".join(map(str, fault["loc"])) or "body"]} for fault in faults]
        ) from error
