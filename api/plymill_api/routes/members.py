"""A service's members: their profiles and puzzles, and their erasure."""

import logging
from functools import partial
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import Field

from plymill.cluster.ledger import erasure, profiles
from plymill.model.members import Erasure
from plymill.model.puzzle import PuzzleList
from plymill.players.profile import Profile
from plymill_api.access import Owner
from plymill_api.options import Cursor, Member, Options
from plymill_api.problems import documented
from plymill_api.puzzles import PAGE_GAMES, member_puzzles, when_done
from plymill_api.responses import PENDING_ERASURE, Wait
from plymill_api.service import TheService

router = APIRouter(prefix="/members", tags=["members"])
log = logging.getLogger(__name__)


class MemberPuzzleOptions(Options):
    wait: Wait = 0
    cursor: Cursor | None = Field(None, description=f"An answer covers {PAGE_GAMES} games.")


@router.get("/{member:path}/profile", responses=documented(404))
def get_member_profile(member: Member, service: TheService, owner: Owner) -> Profile:
    """Give a member's profile from their games that are done, up to the newest 5,000."""
    return profiles.of_member(service.database, owner, member)


@router.get("/{member:path}/puzzles", responses=documented(404, 413, 429, 507))
async def get_member_puzzles(
    member: Member,
    service: TheService,
    owner: Owner,
    options: Annotated[MemberPuzzleOptions, Query()],
) -> PuzzleList:
    """Return the puzzles of a member's newest games. The first request starts the search."""
    look = partial(member_puzzles, service, owner, member, options.cursor)
    return await when_done(look, options.wait)


@router.delete("/{member:path}", responses=PENDING_ERASURE | documented(404, 507))
def erase_member(
    member: Member, request: Request, response: Response, service: TheService, owner: Owner
) -> Erasure:
    """Erase the member's games. One that they share stays for the other member, without them."""
    if request.scope["raw_path"].endswith((b"/profile", b"/puzzles")) and "/" in member:
        raise HTTPException(HTTPStatus.METHOD_NOT_ALLOWED)
    outcome = erasure.erase_member(service.database, owner, member)
    log.info("Erased a member", extra={"status": outcome.status})
    if outcome.status == "pending":
        response.status_code = HTTPStatus.ACCEPTED
    return outcome
