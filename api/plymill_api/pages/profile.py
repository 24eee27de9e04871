"""The page of a player's or a member's profile, and the same as a file."""

from typing import Annotated
from urllib.parse import quote

from fastapi import Query, Request
from fastapi.responses import HTMLResponse, StreamingResponse
from pydantic import Field

from plymill.cluster.ledger import batches, profiles
from plymill.model.choices import Format
from plymill.render.html.offline import render_profile_file
from plymill.render.html.profile import ProfileView
from plymill_api.access import Owner
from plymill_api.options import MAX_NAME_CHARACTERS, Member
from plymill_api.pages.rendering import HEADERS, PageQuery, page, page_router
from plymill_api.responses import stream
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


@router.get("/batches/{batch_id}/profile.html")
def profile_file(
    batch_id: str, service: TheService, owner: Owner, query: Annotated[ProfileQuery, Query()]
) -> StreamingResponse:
    view = ProfileView(profiles.of_batch(service.database, owner, batch_id, query.player))
    saved = {"Content-Disposition": 'attachment; filename="profile.html"'}
    return stream(render_profile_file(view), Format.HTML, HEADERS | saved)


@router.get("/members/{member:path}/profile")
def member_page(
    request: Request, member: Member, service: TheService, owner: Owner
) -> HTMLResponse:
    view = ProfileView(profiles.of_member(service.database, owner, member))
    return page(request, "member.html", view=view, member=quote(member, safe=""))
