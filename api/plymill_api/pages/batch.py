"""A batch: its progress, its rejected games and warnings, and a table of them all."""

from typing import Annotated, Literal

from fastapi import Query, Request
from fastapi.responses import HTMLResponse
from pydantic import Field

from plymill.cluster.ledger import batches, listing
from plymill.render.html.offline import MAX_VIEWS
from plymill_api.access import Owner
from plymill_api.pages.rendering import PageQuery, page, page_router
from plymill_api.service import TheService

PAGE_GAMES = 50
SHOWN_FAULTS = 5

router = page_router()


class TableQuery(PageQuery):
    find: str = Field("", max_length=100)
    result: Literal["1-0", "0-1", "1/2-1/2"] | None = None
    status: listing.Filter | None = None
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

    def first_few(status: listing.Filter) -> listing.Listing | None:
        if query.status == status:
            return None
        return listing.of_batch(*whose, listing.Choice(status=status), 1, SHOWN_FAULTS)

    return page(
        request,
        "batch.html",
        batch=batch,
        query=query,
        table=listing.of_batch(*whose, choice, query.page, PAGE_GAMES),
        rejected=first_few("rejected") if batch.games.rejected else None,
        warned=first_few("warned"),
        max_views=MAX_VIEWS,
    )
