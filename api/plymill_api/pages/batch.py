"""A batch: its progress, its rejected games, and a table of them all."""

from typing import Annotated, Literal

from fastapi import Query, Request
from fastapi.responses import HTMLResponse
from pydantic import Field

from plymill.ledger import batches, listing
from plymill.record import Status
from plymill.render.html.offline import MAX_VIEWS
from plymill_api.access import Owner
from plymill_api.pages.rendering import PageQuery, page, page_router
from plymill_api.service import TheService

PAGE_GAMES = 50
SHOWN_REJECTIONS = 5

router = page_router()


class TableQuery(PageQuery):
    find: str = Field("", max_length=100)
    result: Literal["1-0", "0-1", "1/2-1/2"] | None = None
    status: Status | None = None
    sort: listing.Sort = "number"
    order: Literal["ascending", "descending"] = "ascending"
    page: int = Field(1, ge=1)


@router.get("/batches/{batch_id}")
def batch_page(
    request: Request,
    batch_id: str,
    service: TheService,
    owner: Owner,
    query: Annotated[TableQuery, Query()],
) -> HTMLResponse:
    whose = (service.database, owner, batch_id)
    batch = batches.get(*whose)
    is_descending = query.order == "descending"
    choice = listing.Choice(query.find, query.result, query.status, query.sort, is_descending)
    rejected = []
    if batch.games.rejected and query.status != "rejected":
        rejections = listing.Choice(status="rejected")
        rejected = listing.of_batch(*whose, rejections, 1, SHOWN_REJECTIONS).games
    return page(
        request,
        "batch.html",
        batch=batch,
        query=query,
        table=listing.of_batch(*whose, choice, query.page, PAGE_GAMES),
        rejected=rejected,
        max_views=MAX_VIEWS,
    )
