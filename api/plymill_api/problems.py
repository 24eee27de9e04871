"""Errors as `application/problem+json` (RFC 9457), or as a page where one was asked for."""

import errno
import logging
import math
from collections.abc import Mapping
from functools import partial
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import compile_path

from plymill.model import errors
from plymill_api.pages.rendering import error_page, wants_page
from plymill_api.responses import Responses, with_header

MEDIA_TYPE = "application/problem+json"

#: The most specific first.
STATUSES: dict[type[errors.PlymillError], HTTPStatus] = {
    errors.LimitError: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    errors.InputError: HTTPStatus.UNPROCESSABLE_ENTITY,
    errors.NotFoundError: HTTPStatus.NOT_FOUND,
    errors.ConflictError: HTTPStatus.CONFLICT,
    errors.QuotaError: HTTPStatus.TOO_MANY_REQUESTS,
    errors.StorageFullError: HTTPStatus.INSUFFICIENT_STORAGE,
    errors.UnavailableError: HTTPStatus.SERVICE_UNAVAILABLE,
}
RETRY_SECONDS = {
    HTTPStatus.TOO_MANY_REQUESTS: 30,
    HTTPStatus.SERVICE_UNAVAILABLE: 5,
    HTTPStatus.INSUFFICIENT_STORAGE: 300,
}

log = logging.getLogger(__name__)


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def _problem(
    request: Request, status: int, detail: str, headers: Mapping[str, str] | None = None
) -> Response:
    known = HTTPStatus(status)
    retry = {"Retry-After": str(RETRY_SECONDS[known])} if known in RETRY_SECONDS else {}
    headers = {**retry, **(headers or {})}
    if wants_page(request):
        return error_page(request, status, detail, headers)
    body = Problem(title=known.phrase, status=status, detail=detail)
    return JSONResponse(body.model_dump(), status, headers, MEDIA_TYPE)


def documented(*statuses: int) -> Responses:
    """Return the OpenAPI responses for these errors."""
    content = {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}
    return {
        status: {"description": HTTPStatus(status).phrase, "content": content} | _headers(status)
        for status in statuses
    }


def _headers(status: int) -> dict[str, Any]:
    if status in RETRY_SECONDS:
        return with_header("Retry-After", "integer", "Seconds to wait before trying again.")
    if status == HTTPStatus.UNAUTHORIZED:
        return with_header("WWW-Authenticate", "string", "`Bearer`.")
    return {}


def answer_errors_as_problems(app: FastAPI) -> None:
    expected = (*STATUSES, HTTPException, RequestValidationError, ClientDisconnect, OSError)
    for kind in (*expected, Exception):
        app.add_exception_handler(kind, _answer)


def _allowed_methods(request: Request) -> str | None:
    """Return every method of the request's path. Starlette names only its first route's."""
    for template, operations in request.app.openapi()["paths"].items():
        if compile_path(template)[0].match(request.scope["path"]):
            return ", ".join(sorted(operations)).upper()
    return None


async def _answer(request: Request, error: Exception) -> Response:
    problem = partial(_problem, request)
    match error:
        case HTTPException(status_code=405) if methods := _allowed_methods(request):
            return problem(error.status_code, f"This path takes {methods}.", {"Allow": methods})
        case HTTPException():
            return problem(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            faults = (f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
            return problem(HTTPStatus.UNPROCESSABLE_ENTITY, " ".join(faults))
        case ClientDisconnect():
            return problem(HTTPStatus.BAD_REQUEST, "The upload broke off.")
        case OSError(errno=errno.ENOSPC | errno.EDQUOT | errno.EFBIG):
            return problem(HTTPStatus.INSUFFICIENT_STORAGE, "The server's disk is full.")
        case errors.UnavailableError() if not isinstance(error, errors.StorageFullError):
            # The cause names hosts and users, which are for the operator alone.
            log.warning("A request met an outage", extra={"cause": str(error)})
            return problem(HTTPStatus.SERVICE_UNAVAILABLE, "The database does not answer for now.")
        case OSError():
            raise error
    for kind, status in STATUSES.items():
        if isinstance(error, kind):
            seconds = getattr(error, "retry_after", None)
            wait = {"Retry-After": str(math.ceil(seconds))} if seconds else None
            return problem(status, str(error), wait)
    return problem(HTTPStatus.INTERNAL_SERVER_ERROR, "A fault in plymill. The log has more.")
