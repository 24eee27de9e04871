"""The page of a player's or a member's profile."""

from typing import Annotated

from fastapi import Query, Request
from fastapi.responses import HTMLResponse
from pydantic import Field

from plymill.cluster.ledger import batches, profiles
from plymill.render.html.profile import ProfileView
from plymill_api.access import Owner
from plymill_api.options import MAX_NAME_CHARACTERS, Member
from plymill_api.pages.rendering import PageQuery, page, page_router
from plymill_api.service import TheService

router = page_router()


class ProfileQuery(PageQuery):
    player: str = Field(max_length=MAX_NAME_CHARACTERS)


@router.get("/batches/{batch_id}/profile")
def profile_page(
    request: Request,
    batch_id: str,
    service: TheService,
    owner: Owner,
    query: Annotated[ProfileQuery, Query()],
) -> HTMLResponse:
    whose = (service.database, owner, batch_id)
    view = ProfileView(profiles.of_batch(*whose, query.player))
    return page(request, "profile.html", view=view, batch=batches.get(*whose), query=query)


@router.get("/members/{member:path}/profile")
def member_page(
    request: Request, member: Member, service: TheService, owner: Owner
) -> HTMLResponse:
    view = ProfileView(profiles.of_member(service.database, owner, member))
    return page(request, "member.html", view=view)
