"""A game, under any model."""

from typing import Annotated

from fastapi import Query, Request
from fastapi.responses import HTMLResponse, StreamingResponse
from pydantic import Field

from plymill.cluster.ledger import batches, results
from plymill.model.choices import Format, ModelName
from plymill.model.errors import NotFoundError
from plymill.render.event.tables import override_notice
from plymill.render.formats import render
from plymill.render.html.view import GameView
from plymill_api.access import Owner
from plymill_api.event_reports import report_of
from plymill_api.pages.rendering import HEADERS, PageQuery, page, page_router
from plymill_api.service import Service, TheService
from plymill_api.streaming import stream

router = page_router()


class GameQuery(PageQuery):
    model: ModelName | None = None
    #: The event that the reader came from.
    event: str | None = Field(None, pattern="^[0-9a-f]+$", max_length=100)


@router.get("/games/{game_id}")
def game_page(
    request: Request,
    game_id: str,
    service: TheService,
    owner: Owner,
    query: Annotated[GameQuery, Query()],
) -> HTMLResponse:
    record = results.of_game(service.database, owner, game_id, query.model).record
    batch = batches.get(service.database, owner, game_id.partition("-")[0])
    view = GameView(record)
    return page(
        request,
        "game.html",
        view=view,
        batch=batch,
        query=query,
        models=list(ModelName),
        overridden=query.event and _as_overridden(service, owner, query.event, game_id),
    )


def _as_overridden(service: Service, owner: str, event_id: str, game_id: str) -> str | None:
    try:
        return override_notice(report_of(service.database, owner, event_id, wait=0), game_id)
    except NotFoundError:
        return None


@router.get("/games/{game_id}/game.{format}")
def game_file(
    game_id: str,
    format: Format,
    service: TheService,
    owner: Owner,
    query: Annotated[GameQuery, Query()],
) -> StreamingResponse:
    report = results.of_game(service.database, owner, game_id, query.model)
    saved = {"Content-Disposition": f'attachment; filename="game-{report.record.id}.{format}"'}
    # A shared cache would keep an address that ends in .csv, and a cookie would not stop it.
    return stream(render([report], format, per_move=True), format, HEADERS | saved)
