"""The page of what an owner has used."""

from datetime import date
from typing import Annotated

from fastapi import Query, Request
from fastapi.responses import HTMLResponse

from plymill.cluster.ledger import usage
from plymill.render.usage import allowance_words, days_table
from plymill_api.access import Owner
from plymill_api.pages.rendering import PageQuery, page, page_router
from plymill_api.service import TheService

router = page_router()


class UsageQuery(PageQuery):
    since: date | None = None
    until: date | None = None


@router.get("/usage")
def usage_page(
    request: Request, service: TheService, owner: Owner, query: Annotated[UsageQuery, Query()]
) -> HTMLResponse:
    since, until = query.since, query.until or usage.today()
    if since and since > until:
        since, until = until, since
    used = usage.of_owner(service.database, owner, since, until)
    allowed = allowance_words(used.allowance, used.games_left_today)
    return page(request, "usage.html", usage=used, table=days_table(used), allowed=allowed)
