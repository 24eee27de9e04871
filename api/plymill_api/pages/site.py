"""Every page, and the files that they load."""

from fastapi import FastAPI, Response

from plymill.model.errors import NotFoundError
from plymill_api.access import GUARD
from plymill_api.pages import (
    elo,
    event,
    files,
    games,
    login,
    position,
    profile,
    puzzles,
    shared,
    usage,
)
from plymill_api.pages.rendering import HEADERS, assets, page_router
from plymill_api.throttle import THROTTLE

router = page_router()


@router.get("/assets/{name}")
async def page_asset(name: str) -> Response:
    if name not in assets():
        raise NotFoundError("There is no such file.")
    media_type, text = assets()[name]
    kept = {"Cache-Control": "max-age=31536000, immutable"}
    return Response(text, headers=HEADERS | kept, media_type=media_type)


def add_pages(app: FastAPI) -> None:
    for pages in (games, files, profile, puzzles, event, position, elo):
        app.include_router(pages.router, dependencies=[GUARD, THROTTLE])
    # It tells an owner who has been refused why.
    app.include_router(usage.router, dependencies=[GUARD])
    for open_router in (login.router, shared.router, router):
        app.include_router(open_router)
