"""A JSON body, refused as soon as it is too big. FastAPI would first read it whole."""

from typing import Any, TypeVar

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError

from plymill.model.errors import LimitError

MAX_FAULTS = 5

Body = TypeVar("Body", bound=BaseModel)


def openapi_body(kind: type[BaseModel]) -> dict[str, Any]:
    content = {"application/json": {"schema": kind.model_json_schema()}}
    return {"requestBody": {"required": True, "content": content}}


async def receive_json(request: Request, kind: type[Body], max_bytes: int) -> Body:
    """Return the body, whatever type it claims: `curl -d` calls JSON a form."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > max_bytes:
            raise LimitError(f"The request is past the limit of {max_bytes:,} bytes.")
    try:
        return await run_in_threadpool(kind.model_validate_json, body.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        faults = error.errors()[:MAX_FAULTS]
        raise RequestValidationError(
            [{**fault, "loc": [".".join(map(str, fault["loc"])) or "body"]} for fault in faults]
        ) from error
